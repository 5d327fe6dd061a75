"""The extractor behind supervectors: how a segment's frames lie around each Gaussian of a background model."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.core.gmm import LEAST_FRAMES_PER_GAUSSIAN, DiagonalGmm
from phonolid.core.records import Floats
from phonolid.core.statistics import Statistics
from phonolid.errors import PhonolidError
from phonolid.extractors.protocol import USUAL_SAMPLE_MINUTES, Extractor, ExtractorData, ExtractorSettings
from phonolid.features.frame_format import FrameFormat
from phonolid.features.sdc import ShiftedDeltas, ShiftedDeltaSettings

_VARIANCE_FLOOR = 1e-2


class UbmSettings(ExtractorSettings):
    """The settings of a universal background model (UBM)."""

    kind: Literal["ubm"] = "ubm"
    deltas: ShiftedDeltaSettings | Literal["none", "centred"] = Field(
        default=ShiftedDeltaSettings(),
        description="`none` takes plain frames, and `centred` subtracts each segment's mean.",
    )
    gaussians: int = Field(default=256, ge=1, le=2048, description="Fewer if the speech is too little for so many.")
    acoustic_scale: PositiveFloat = Field(default=0.3, description="Below 1, it softens the posteriors.")

    @property
    def sample_minutes(self) -> float:
        return USUAL_SAMPLE_MINUTES

    def fit(self, data: ExtractorData) -> Ubm:
        deltas = self.deltas.prepare() if isinstance(self.deltas, ShiftedDeltaSettings) else None
        centred = self.deltas == "centred"
        parts = [_gmm_inputs(frames, deltas, centred) for frames in data.sample if len(frames)]
        if sum(map(len, parts)) < LEAST_FRAMES_PER_GAUSSIAN:
            raise PhonolidError("There is too little speech for a background model.")
        gmm = DiagonalGmm.fit(np.vstack(parts), self.gaussians, _VARIANCE_FLOOR)
        return Ubm(shifted_deltas=deltas, centred=centred, gmm=gmm, acoustic_scale=self.acoustic_scale)


class Ubm(Extractor):
    """A universal background model, of shifted deltas, of frames `centred` on a segment's mean, or of plain ones."""

    kind: Literal["ubm"] = "ubm"
    shifted_deltas: ShiftedDeltas | None
    centred: bool
    gmm: DiagonalGmm
    acoustic_scale: float

    def apply(self, features: Iterable[Floats], frame_format: FrameFormat) -> Statistics:
        return Statistics.of_sums(list(map(self._row, features)), self.gmm.statistics_widths, frame_format.rate)

    def _row(self, frames: Floats) -> Floats:
        if not len(frames):
            return np.zeros(sum(self.gmm.statistics_widths))
        inputs = _gmm_inputs(frames, self.shifted_deltas, self.centred)
        return self.gmm.sufficient_statistics(inputs, self.acoustic_scale)


def _gmm_inputs(frames: Floats, shifted_deltas: ShiftedDeltas | None, centred: bool) -> Floats:
    if shifted_deltas:
        return shifted_deltas.apply(frames)
    return frames - frames.mean(axis=0) if centred else frames
