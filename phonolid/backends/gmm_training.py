"""Training the papers' back end of GMM pairs."""

import logging
import warnings
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy.special import log_softmax

from phonolid.backends.gmm import GmmBackend, GmmPairs, log_ratios, score_vectors
from phonolid.backends.held_out import HeldOut
from phonolid.backends.logistic import AverageSettings, calibrate
from phonolid.backends.training import BackendSettings, ValidatedBackend
from phonolid.core.gmm import FullGmm
from phonolid.core.pca import PrincipalAxes
from phonolid.core.records import Floats, Ints

log = logging.getLogger(__name__)

_SEGMENTS_PER_DIMENSION = 10
_RIDGE = 1e-3
# The size whose two models are single Gaussians with one covariance between them.
_SHARED = 0


class GmmBackendSettings(BackendSettings):
    """The settings of the back end of GMM pairs."""

    kind: Literal["gmm"] = "gmm"
    most_gaussians: PositiveInt = Field(default=64, description="In one GMM. Fewer are used while more do not help.")
    scores: Literal["mean", "stacked"] = Field(
        default="mean", description="Model the mean of the classifiers' score vectors, or all of them in one."
    )

    def fit(self, held_out: HeldOut) -> ValidatedBackend:
        """Grow the GMMs while their cross-validated cost falls. Those folds also calibrate them, and score the rows."""
        axes = _spanning_axes(held_out.scores) if self.scores == "stacked" else None
        folds, vectors, labels = held_out.inner_folds(), score_vectors(held_out.scores, axes), held_out.labels
        trials = []
        for size in self._sizes(labels, vectors.shape[1]):
            ratios = np.zeros((len(folds), 1, held_out.classes))
            for fold in np.unique(folds):
                pairs = _fit_pairs(vectors[folds != fold], labels[folds != fold], held_out.classes, size)
                ratios[folds == fold] = log_ratios(pairs, vectors[folds == fold])
            calibration = calibrate(held_out.with_scores(ratios))
            validated = calibration.apply(ratios, held_out.seconds)
            cost = -held_out.weights() @ log_softmax(validated, axis=1)[np.arange(len(folds)), labels]
            log.info("%s: cross-entropy %.4f", f"{size} Gaussians" if size else "shared covariance", cost)
            trials.append((cost, size, calibration, validated))
            # Separate covariances often do harm with one Gaussian each and good with two.
            if size > 1 and cost > min(trial[0] for trial in trials):
                break
        _, size, calibration, validated = min(trials, key=lambda trial: trial[0])
        pairs = _fit_pairs(vectors, labels, held_out.classes, size)
        linear = AverageSettings().calibration(held_out)
        return ValidatedBackend(
            GmmBackend(pairs=pairs, calibration=calibration, nearest_linear=linear, axes=axes), validated
        )

    def _sizes(self, labels: Ints, dimensions: int) -> Iterator[int]:
        """The numbers of Gaussians to try: `_SHARED`, then the powers of 2 that the smallest class can support."""
        yield _SHARED
        affordable = int(np.bincount(labels).min()) // (_SEGMENTS_PER_DIMENSION * dimensions)
        size = 1
        while size <= min(affordable, self.most_gaussians):
            yield size
            size *= 2


def _spanning_axes(scores: Floats) -> Floats:
    """The axes along which stacked scores vary.

    Such scores repeat themselves: normalised ones sum to 0, and a pairwise one stands twice.
    """
    _, axes, variances = PrincipalAxes.of([scores.reshape(len(scores), -1).astype(np.float64)])
    return axes[:, variances >= 1e-8 * variances[-1]]


def _fit_pairs(vectors: Floats, labels: Ints, classes: int, size: int) -> GmmPairs:
    """For each class, a GMM of `size` Gaussians for its vectors, and one for all the others."""
    ridge = _RIDGE * float(vectors.var()) + 1e-12
    pairs = []
    for label in range(classes):
        # A class with no segment here is modelled as all are, which gives it a ratio of 0.
        sides = [vectors[side] if side.any() else vectors for side in (labels == label, labels != label)]
        if size == _SHARED:
            deviations = np.vstack([side - side.mean(axis=0) for side in sides])
            covariance = deviations.T @ deviations / len(deviations) + ridge * np.eye(vectors.shape[1])
            target, others = (
                FullGmm(weights=np.ones(1), means=side.mean(axis=0)[None], covariances=covariance[None])
                for side in sides
            )
        else:
            target, others = (_fit_gmm(side, size, ridge) for side in sides)
        pairs.append((target, others))
    return tuple(pairs)


def _fit_gmm(vectors: Floats, size: int, ridge: float) -> FullGmm:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        gmm = GaussianMixture(min(size, len(vectors)), reg_covar=ridge, max_iter=30, random_state=0).fit(vectors)
    return FullGmm(weights=gmm.weights_, means=gmm.means_, covariances=gmm.covariances_)
