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
from phonolid.corpus.folds import assign_folds
from phonolid.records import Array, Floats, Ints, Record

log = logging.getLogger(__name__)

_FOLDS = 4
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

    @property
    def classes(self) -> int:
        return len(self.pairs)

    def apply(self, scores: Floats, seconds: Floats) -> Floats:
        return self.calibration.apply(_ratios(self.pairs, scores), seconds)

    def classifier_scales(self, seconds: Floats) -> Floats:
        """GMMs have none, so explanations use those of the average."""
        return self.nearest_linear.classifier_scales(seconds)


class GmmPairs(Record):
    kind: Literal["gmm"] = "gmm"
    most_gaussians: PositiveInt = Field(default=64, description="In one GMM. Fewer are used while more do not help.")

    def fit(self, held_out: HeldOut) -> GmmBackend:
        """Grow the GMMs while their cross-validated cost falls. Their ratios are calibrated on those folds."""
        folds = _inner_folds(held_out)
        trials = []
        for size in self._sizes(held_out):
            ratios = np.zeros((len(folds), 1, held_out.classes))
            for fold in np.unique(folds):
                pairs = _fit_pairs(held_out.rows(folds != fold), size)
                ratios[folds == fold] = _ratios(pairs, held_out.scores[folds == fold])
            calibration = calibrate(held_out.with_scores(ratios))
            log_posteriors = log_softmax(calibration.apply(ratios, held_out.seconds), axis=1)
            cost = -held_out.weights() @ log_posteriors[np.arange(len(folds)), held_out.labels]
            log.info("%s: cross-entropy %.4f", f"{size} Gaussians" if size else "shared covariance", cost)
            trials.append((cost, size, calibration))
            # Separate covariances often do harm with one Gaussian each and good with two.
            if size > 1 and cost > min(trial[0] for trial in trials):
                break
        _, size, calibration = min(trials, key=lambda trial: trial[0])
        return GmmBackend(
            pairs=_fit_pairs(held_out, size), calibration=calibration, nearest_linear=Average().fit(held_out)
        )

    def _sizes(self, held_out: HeldOut) -> Iterator[int]:
        yield _SHARED
        affordable = np.bincount(held_out.labels).min() // (_SEGMENTS_PER_DIMENSION * held_out.classes)
        yield from (2**power for power in range(int(min(affordable, self.most_gaussians)).bit_length()))


def _inner_folds(held_out: HeldOut) -> Ints:
    """Whole groups, but for a class that has only one."""
    labels, groups = held_out.labels, held_out.groups
    alone = np.array([len(np.unique(groups[labels == label])) < 2 for label in range(held_out.classes)])
    return assign_folds(labels, np.where(alone[labels], -1 - np.arange(len(labels)), groups), _FOLDS)


def _ratios(pairs: Pairs, scores: Floats) -> Floats:
    """Equation 3.14, on the mean of the classifiers' score vectors."""
    vectors = scores.mean(axis=1, dtype=np.float64)
    ratios = [own.log_likelihoods(vectors) - others.log_likelihoods(vectors) for own, others in pairs]
    return np.column_stack(ratios)[:, None, :]


def _fit_pairs(held_out: HeldOut, size: int) -> Pairs:
    vectors = held_out.scores.mean(axis=1, dtype=np.float64)
    ridge = _RIDGE * vectors.var() + 1e-12
    pairs = []
    for label in range(held_out.classes):
        # A class with no segment here is modelled as all are, which gives it a ratio of 0.
        sides = [
            vectors[side] if side.any() else vectors for side in (held_out.labels == label, held_out.labels != label)
        ]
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
