"""The extractor behind supervectors: how a segment's frames lie around each Gaussian of a background model."""

from collections.abc import Iterable
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt

from phonolid.audio.layout import Layout
from phonolid.audio.mfcc import CEPSTRA
from phonolid.errors import PhonolidError
from phonolid.records import Floats, Record
from phonolid.vectors.mixture import LEAST_FRAMES_PER_GAUSSIAN, Mixture, fit_mixture
from phonolid.vectors.statistics import Statistics

_VARIANCE_FLOOR = 1e-2


class ShiftedDeltas(Record):
    """The N-d-P-k of shifted delta cepstra. The cepstra themselves come first."""

    cepstra: int = Field(default=7, ge=1, le=CEPSTRA, description="N: how many are used.")
    reach: PositiveInt = Field(default=1, description="d: frames on each side of a difference.")
    shift: PositiveInt = Field(default=3, description="P: frames between differences.")
    blocks: int = Field(default=7, ge=1, le=30, description="k: how many differences.")

    def apply(self, frames: Floats) -> Floats:
        cepstra = frames[:, : self.cepstra]
        centres = np.arange(len(frames))[:, None] + self.shift * np.arange(self.blocks)
        later, earlier = (cepstra.take(centres + step, axis=0, mode="clip") for step in (self.reach, -self.reach))
        shifted = np.hstack([cepstra, (later - earlier).reshape(len(frames), -1)])
        return shifted / (shifted.std(axis=0) + np.float32(1e-3))


class UbmSettings(Record):
    kind: Literal["ubm"] = "ubm"
    deltas: ShiftedDeltas | Literal["none", "centred"] = Field(
        default=ShiftedDeltas(), description="`none` takes plain frames, and `centred` subtracts each segment's mean."
    )
    gaussians: int = Field(default=256, ge=1, le=2048, description="Fewer if the speech is too little for so many.")
    acoustic_scale: PositiveFloat = Field(default=0.3, description="Below 1, it softens the posteriors.")

    minutes: ClassVar[float] = 90

    def fit(self, features: Iterable[Floats]) -> "Ubm":
        parts = [self.inputs(frames) for frames in features if len(frames)]
        if sum(map(len, parts)) < LEAST_FRAMES_PER_GAUSSIAN:
            raise PhonolidError("There is too little speech for a background model.")
        return Ubm(settings=self, **dict(fit_mixture(np.vstack(parts), self.gaussians, _VARIANCE_FLOOR)))

    def inputs(self, frames: Floats) -> Floats:
        if isinstance(self.deltas, ShiftedDeltas):
            return self.deltas.apply(frames)
        return frames - frames.mean(axis=0) if self.deltas == "centred" else frames


class Ubm(Mixture):
    kind: Literal["ubm"] = "ubm"
    settings: UbmSettings

    def apply(self, features: Iterable[Floats], layout: Layout) -> Statistics:
        widths = (len(self.means), self.means.size)
        rows = [self._row(self.settings.inputs(f)) if len(f) else np.zeros(sum(widths)) for f in features]
        return Statistics.of_sums(rows, widths, layout.rate)

    def _row(self, frames: Floats) -> Floats:
        return self.sums(frames, self.posteriors(frames, self.settings.acoustic_scale))
