"""A second look at what the speech detector let through, on an encoder's pooled frames. `tools/` holds its training."""

from pathlib import Path
from typing import Self

import numpy as np

from phonolid.core.records import Array, Mask, Record
from phonolid.core.statistics import Statistics, mean_frames
from phonolid.features.encoder import EncoderSettings

WEIGHTS = Path(__file__).with_suffix(".npz")
# The shipped weights are for these frames alone.
FRAMES = EncoderSettings(model="openai/whisper-base", padding_seconds=0.3)


class NonSpeechCheck(Record):
    """A linear classifier of mean frames, which is positive for sounds such as barks, cries and sneezes."""

    weights: Array
    bias: float

    @classmethod
    def shipped(cls) -> Self:
        with np.load(WEIGHTS) as arrays:
            return cls(weights=arrays["weights"], bias=float(arrays["bias"]))

    def apply(self, pooled: Statistics) -> Mask:
        """Whether each segment is something other than speech."""
        return mean_frames(pooled) @ self.weights + self.bias > 0
