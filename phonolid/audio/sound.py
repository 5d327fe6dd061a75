"""One channel of audio in memory."""

from dataclasses import dataclass, field

import numpy as np
import soxr

from phonolid.records import Floats


@dataclass(frozen=True)
class Sound:
    """Float32 samples, with full scale at 1."""

    samples: Floats
    rate: int
    _resampled: dict[int, Floats] = field(default_factory=dict, repr=False, compare=False)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at(self, rate: int) -> Floats:
        if rate not in self._resampled:
            samples = np.ascontiguousarray(self.samples, np.float32)
            self._resampled[rate] = samples if rate == self.rate else soxr.resample(samples, self.rate, rate)
        return self._resampled[rate]
