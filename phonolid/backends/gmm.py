"""The papers' back end: for each class, a GMM of its own score vectors against a GMM of all others."""

from typing import Literal

import numpy as np

from phonolid.backends.calibration import Calibration
from phonolid.backends.protocol import Backend
from phonolid.core.gmm import FullGmm
from phonolid.core.records import Array, Floats

GmmPairs = tuple[tuple[FullGmm, FullGmm], ...]


class GmmBackend(Backend):
    kind: Literal["gmm"] = "gmm"
    pairs: GmmPairs
    calibration: Calibration
    nearest_linear: Calibration
    axes: Array | None = None

    @property
    def classes(self) -> int:
        return len(self.pairs)

    def apply(self, scores: Floats, seconds: Floats) -> Floats:
        return self.calibration.apply(log_ratios(self.pairs, score_vectors(scores, self.axes)), seconds)

    def stream_scales(self, seconds: Floats) -> Floats:
        """GMMs have none, so explanations use those of the average."""
        return self.nearest_linear.stream_scales(seconds)


def score_vectors(scores: Floats, axes: Floats | None) -> Floats:
    return scores.mean(axis=1, dtype=np.float64) if axes is None else scores.reshape(len(scores), len(axes)) @ axes


def log_ratios(pairs: GmmPairs, vectors: Floats) -> Floats:
    """Equation 3.14."""
    ratios = [own.log_likelihoods(vectors) - others.log_likelihoods(vectors) for own, others in pairs]
    return np.column_stack(ratios)[:, None, :]
