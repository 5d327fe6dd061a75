"""The papers' back end: for each class, a GMM of its own score vectors against a GMM of all others."""

import logging
import warnings
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy.special import log_softmax, logsumexp

from phonolid.backends.held_out import HeldOut
from phonolid.backends.logistic import Average, Calibration, calibrate
from phonolid.records import Array, Floats, Ints, Record

log = logging.getLogger(__name__)

_SEGMENTS_PER_DIMENSION = 10
_RIDGE = 1e-3
# The size whose two models are single Gaussians with one covariance between them.
_SHARED = 0


class Gmm(Record):
    weights: Array
    means: Array
    covariances: Array

    def log_likelihoods(self, vectors: Floats) -> Floats:
        """Up to a constant of the dimension."""
        whiteners = np.linalg.inv(np.linalg.cholesky(self.covariances))
        terms = [
            np.log(weight)
            + np.log(whitener.diagonal()).sum()
            - 0.5 * np.square((vectors - mean) @ whitener.T).sum(axis=1)
            for weight, mean, whitener in zip(self.weights, self.means, whiteners, strict=True)
        ]
        return logsumexp(terms, axis=0)


Pairs = tuple[tuple[Gmm, Gmm], ...]


class GmmBackend(Record):
    kind: Literal["gmm"] = "gmm"
    pairs: Pairs
    calibration: Calibration
    nearest_linear: Calibration
    axes: Array | None = None

    @property
    def classes(self) -> int:
        return len(self.pairs)

    def apply(self, scores: Floats, seconds: Floats) -> Floats:
        return self.calibration.apply(_ratios(self.pairs, _vectors(scores, self.axes)), seconds)

    def classifier_scales(self, seconds: Floats) -> Floats:
        """GMMs have none, so explanations use those of the average."""
        return self.nearest_linear.classifier_scales(seconds)


class GmmPairs(Record):
    kind: Literal["gmm"] = "gmm"
    most_gaussians: PositiveInt = Field(default=64, description="In one GMM. Fewer are used while more do not help.")
    scores: Literal["mean", "stacked"] = Field(
        default="mean", description="Model the mean of the classifiers' score vectors, or all of them in one."
    )

    def fit(self, held_out: HeldOut) -> GmmBackend:
        return self.fit_and_validate(held_out)[0]

    def fit_and_validate(self, held_out: HeldOut) -> tuple[GmmBackend, Floats]:
        """Grow the GMMs while their cross-validated cost falls. Those folds also calibrate them, and score the rows."""
        axes = _spanning_axes(held_out.scores) if self.scores == "stacked" else None
        folds, vectors, labels = held_out.inner_folds(), _vectors(held_out.scores, axes), held_out.labels
        trials = []
        for size in self._sizes(labels, vectors.shape[1]):
            ratios = np.zeros((len(folds), 1, held_out.classes))
            for fold in np.unique(folds):
                pairs = _fit_pairs(vectors[folds != fold], labels[folds != fold], held_out.classes, size)
                ratios[folds == fold] = _ratios(pairs, vectors[folds == fold])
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
        linear = Average().fit(held_out)
        return GmmBackend(pairs=pairs, calibration=calibration, nearest_linear=linear, axes=axes), validated

    def _sizes(self, labels: Ints, dimensions: int) -> Iterator[int]:
        yield _SHARED
        affordable = np.bincount(labels).min() // (_SEGMENTS_PER_DIMENSION * dimensions)
        yield from (2**power for power in range(int(min(affordable, self.most_gaussians)).bit_length()))


def _spanning_axes(scores: Floats) -> Floats:
    """Stacked scores repeat themselves: normalised ones sum to 0, and a pairwise one stands twice."""
    variances, axes = np.linalg.eigh(np.cov(scores.reshape(len(scores), -1).T))
    return axes[:, variances >= 1e-8 * variances[-1]]


def _vectors(scores: Floats, axes: Floats | None) -> Floats:
    return scores.mean(axis=1, dtype=np.float64) if axes is None else scores.reshape(len(scores), len(axes)) @ axes


def _ratios(pairs: Pairs, vectors: Floats) -> Floats:
    """Equation 3.14."""
    ratios = [own.log_likelihoods(vectors) - others.log_likelihoods(vectors) for own, others in pairs]
    return np.column_stack(ratios)[:, None, :]


def _fit_pairs(vectors: Floats, labels: Ints, classes: int, size: int) -> Pairs:
    ridge = _RIDGE * vectors.var() + 1e-12
    pairs = []
    for label in range(classes):
        # A class with no segment here is modelled as all are, which gives it a ratio of 0.
        sides = [vectors[side] if side.any() else vectors for side in (labels == label, labels != label)]
        if size == _SHARED:
            deviations = np.vstack([side - side.mean(axis=0) for side in sides])
            covariance = deviations.T @ deviations / len(deviations) + ridge * np.eye(vectors.shape[1])
            own, others = (
                Gmm(weights=np.ones(1), means=side.mean(axis=0)[None], covariances=covariance[None]) for side in sides
            )
        else:
            own, others = (_fit_gmm(side, size, ridge) for side in sides)
        pairs.append((own, others))
    return tuple(pairs)


def _fit_gmm(vectors: Floats, size: int, ridge: float) -> Gmm:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        gmm = GaussianMixture(min(size, len(vectors)), reg_covar=ridge, max_iter=30, random_state=0).fit(vectors)
    return Gmm(weights=gmm.weights_, means=gmm.means_, covariances=gmm.covariances_)
