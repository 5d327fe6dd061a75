"""The extractor behind supervectors: how a segment's frames lie around each Gaussian of a background model."""

import warnings
from collections.abc import Iterable
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from scipy.sparse import csr_matrix

from phonolid.audio.layout import Layout
from phonolid.audio.mfcc import CEPSTRA
from phonolid.errors import PhonolidError
from phonolid.records import Array, Floats, Record
from phonolid.vectors.statistics import Statistics

_MOST_FRAMES = 150_000
_LEAST_FRAMES_PER_GAUSSIAN = 50
_ITERATIONS = 8
# Posteriors below e to this power would only make denormal numbers.
_LEAST_LOG_POSTERIOR = -30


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
    deltas: ShiftedDeltas = ShiftedDeltas()
    gaussians: int = Field(default=256, ge=1, le=2048, description="Fewer if the speech is too little for so many.")
    acoustic_scale: PositiveFloat = Field(default=0.3, description="Below 1, it softens the posteriors.")

    def fit(self, features: Iterable[Floats]) -> "Ubm":
        from sklearn.exceptions import ConvergenceWarning
        from sklearn.mixture import GaussianMixture

        parts = [self.deltas.apply(frames) for frames in features if len(frames)]
        if sum(map(len, parts)) < _LEAST_FRAMES_PER_GAUSSIAN:
            raise PhonolidError("There is too little speech for a background model.")
        frames = np.random.default_rng(0).permutation(np.vstack(parts))[:_MOST_FRAMES]
        size = min(self.gaussians, len(frames) // _LEAST_FRAMES_PER_GAUSSIAN)
        wide = np.tile(1 / (frames.var(axis=0) + 1e-2), (size, 1))
        gmm = GaussianMixture(
            size,
            covariance_type="diag",
            reg_covar=1e-2,
            max_iter=_ITERATIONS,
            precisions_init=wide,
            init_params="random_from_data",
            random_state=0,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            gmm.fit(frames)
        weights, means, variances = (np.asarray(a, np.float32) for a in (gmm.weights_, gmm.means_, gmm.covariances_))
        return Ubm(settings=self, weights=weights, means=means, variances=variances)


class Ubm(Record):
    kind: Literal["ubm"] = "ubm"
    settings: UbmSettings
    weights: Array
    means: Array
    variances: Array

    def apply(self, features: Iterable[Floats], layout: Layout) -> Statistics:
        """Each Gaussian's occupancy, then the sums of its frames' standardised deviations."""
        widths = (len(self.means), self.means.size)
        rows = [self._sums(self.settings.deltas.apply(f)) if len(f) else np.zeros(sum(widths)) for f in features]
        sums = np.array(rows, np.float32).reshape(-1, sum(widths))
        frames = sums[:, : widths[0]].sum(axis=1, dtype=np.float64).round()
        return Statistics.of(csr_matrix(sums), [widths], frames / layout.rate)

    def _sums(self, frames: Floats) -> Floats:
        constants = np.log(self.weights) - 0.5 * np.sum(self.means**2 / self.variances + np.log(self.variances), axis=1)
        scores = frames @ (self.means / self.variances).T + np.square(frames) @ (-0.5 / self.variances).T + constants
        scores = self.settings.acoustic_scale * (scores - scores.max(axis=1, keepdims=True))
        posteriors = np.exp(np.maximum(scores, _LEAST_LOG_POSTERIOR))
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        occupancies = posteriors.sum(axis=0)
        return np.append(
            occupancies, (posteriors.T @ frames - occupancies[:, None] * self.means) / np.sqrt(self.variances)
        )
