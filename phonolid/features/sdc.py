"""Shifted delta cepstra (SDC), which are made from the frames of another source."""

import numpy as np
from pydantic import Field, PositiveInt

from phonolid.core.records import Floats, Record
from phonolid.features.mfcc import CEPSTRA


class ShiftedDeltaSettings(Record):
    """The N-d-P-k of shifted delta cepstra."""

    cepstra: int = Field(default=7, ge=1, le=CEPSTRA, description="N: how many are used.")
    reach: PositiveInt = Field(default=1, description="d: frames on each side of a difference.")
    shift: PositiveInt = Field(default=3, description="P: frames between differences.")
    blocks: int = Field(default=7, ge=1, le=30, description="k: how many differences.")

    def prepare(self) -> ShiftedDeltas:
        """The transform with these settings, as a model stores it."""
        return ShiftedDeltas(cepstra=self.cepstra, reach=self.reach, shift=self.shift, blocks=self.blocks)


class ShiftedDeltas(Record):
    """The transform from cepstra to shifted delta cepstra. `ShiftedDeltaSettings` describes its fields."""

    cepstra: int
    reach: int
    shift: int
    blocks: int

    def apply(self, frames: Floats) -> Floats:
        """`[frame, value]`: the cepstra and then their blocks of differences, at unit variance over the segment."""
        cepstra = frames[:, : self.cepstra]
        centres = np.arange(len(frames))[:, None] + self.shift * np.arange(self.blocks)
        later = cepstra.take(centres + self.reach, axis=0, mode="clip")
        earlier = cepstra.take(centres - self.reach, axis=0, mode="clip")
        shifted = np.hstack([cepstra, (later - earlier).reshape(len(frames), -1)])
        return shifted / (shifted.std(axis=0) + np.float32(1e-3))
