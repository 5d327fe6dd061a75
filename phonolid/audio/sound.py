"""One channel of audio in memory."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple, Protocol, Self

import numpy as np
import soxr

from phonolid.core.records import Floats, Mask

# Speech is marked in steps of 10 ms.
FRAMES_PER_SECOND = 100


class Detects(Protocol):
    """A speech detector, as a sound needs it. Those with one `fingerprint` find the same speech."""

    @property
    def fingerprint(self) -> str: ...

    def detect(self, sound: Sound) -> Mask: ...


class Origin(NamedTuple):
    """Where a sound lies: its file, its channel among so many `channels`, and its start and end in seconds."""

    path: Path
    channel: int
    channels: int
    start: float
    end: float


@dataclass(frozen=True)
class Sound:
    """One channel of float32 samples at `rate` Hz, with full scale at 1.

    It is resampled and searched for speech once for all who ask.
    """

    samples: Floats
    rate: int
    origin: Origin | None = None
    _resampled: dict[int, Floats] = field(default_factory=dict, repr=False, compare=False)
    _speech: dict[str, Mask] = field(default_factory=dict, repr=False, compare=False)

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    def at(self, rate: int) -> Floats:
        """The samples at this rate in Hz."""
        if rate not in self._resampled:
            samples = np.ascontiguousarray(self.samples, np.float32)
            self._resampled[rate] = samples if rate == self.rate else soxr.resample(samples, self.rate, rate)
        return self._resampled[rate]

    def speech(self, detector: Detects) -> Mask:
        """A flag for every 10 ms, set where there is speech."""
        if detector.fingerprint not in self._speech:
            self._speech[detector.fingerprint] = detector.detect(self)
        return self._speech[detector.fingerprint]

    def taken_for_speech(self, detectors: Iterable[Detects]) -> Self:
        """The sound, all of which these detectors then find to be speech."""
        flags = np.ones(len(self.samples) * FRAMES_PER_SECOND // self.rate, bool)
        return type(self)(self.samples, self.rate, self.origin, {}, {each.fingerprint: flags for each in detectors})

    def cut(self, first: int, end: int) -> Self:
        """The sound from the 10 ms frame `first` to before `end`, with the speech that was found there."""
        samples = self.samples[first * self.rate // FRAMES_PER_SECOND : end * self.rate // FRAMES_PER_SECOND]
        origin = self.origin
        if origin:
            origin = origin._replace(
                start=origin.start + first / FRAMES_PER_SECOND, end=origin.start + end / FRAMES_PER_SECOND
            )
        speech = {fingerprint: flags[first:end] for fingerprint, flags in self._speech.items()}
        return type(self)(samples, self.rate, origin, {}, speech)
