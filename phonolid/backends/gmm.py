"""The papers' back end: for each class, a GMM of its own score vectors against a GMM of all others."""

from typing import Literal

import numpy as np

from phonolid.backends.calibration import Calibration
from phonolid.backends.protocol import Backend
from phonolid.core.gmm import FullGmm
from phonolid.core.records import Array, Floats

GmmPairs = tuple[tuple[FullGmm, FullGmm], ...]


class GmmBackend(Backend):
    """Each class's pair of GMMs, and the `calibration` of their log-likelihood ratios.

    The GMMs model the mean of the score streams, or all the streams together projected onto `axes`.
    """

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
        """The scales of the calibrated average, which explanations use since GMMs have none."""
        return self.nearest_linear.stream_scales(seconds)


def score_vectors(scores: Floats, axes: Floats | None) -> Floats:
    """`[segment, dimension]`: the mean of the score streams, or with `axes` the projection of them all."""
    return scores.mean(axis=1, dtype=np.float64) if axes is None else scores.reshape(len(scores), len(axes)) @ axes


def log_ratios(pairs: GmmPairs, vectors: Floats) -> Floats:
    """`[segment, 1, class]`: the log-likelihood ratio of each class's two GMMs (equation 3.14 of the thesis)."""
    ratios = [target.log_likelihoods(vectors) - others.log_likelihoods(vectors) for target, others in pairs]
    return np.column_stack(ratios)[:, None, :]
