"""Logistic calibration with few parameters: scales for the classifiers, and offsets for the classes."""

from typing import Literal

import numpy as np
from scipy.special import log_softmax

from phonolid.backends.held_out import HeldOut
from phonolid.records import Array, Floats, Record

# Precisions of the Gaussian priors, against a likelihood that counts each group of segments once.
_SCALE_PRIOR = 0.02
_UNEQUAL_SCALES_PRIOR = 2.0
_OFFSET_PRIOR = 0.5
_OFFSET_TREND_PRIOR = 4.0


class Calibration(Record):
    """Scales and offsets both follow the log of the duration, within the range that was seen.

    Row 0 of each holds at the middle of that range, and row 1 is its trend.
    """

    kind: Literal["calibration"] = "calibration"
    scales: Array
    offsets: Array
    seconds: tuple[float, float]

    @property
    def classes(self) -> int:
        return self.offsets.shape[1]

    def apply(self, scores: Floats, seconds: Floats) -> Floats:
        offsets = duration_basis(seconds, self.seconds) @ self.offsets
        return np.einsum("nk,nkc->nc", self.classifier_scales(seconds), scores) + offsets

    def classifier_scales(self, seconds: Floats) -> Floats:
        """`[segment, classifier]`: what a unit of score adds to a log-likelihood."""
        return duration_basis(seconds, self.seconds) @ self.scales


class Logistic(Record):
    """Weighs each classifier by itself."""

    kind: Literal["logistic"] = "logistic"

    def fit(self, held_out: HeldOut) -> Calibration:
        return calibrate(held_out)


class Average(Record):
    """Calibrates the plain mean of the classifiers' scores."""

    kind: Literal["average"] = "average"

    def fit(self, held_out: HeldOut) -> Calibration:
        classifiers = held_out.scores.shape[1]
        fitted = calibrate(held_out.with_scores(held_out.scores.mean(axis=1, keepdims=True)))
        return fitted.model_copy(update={"scales": np.repeat(fitted.scales / classifiers, classifiers, axis=1)})


def duration_basis(seconds: Floats, span: tuple[float, float]) -> Floats:
    logs = np.log(np.clip(seconds, *span)) - np.log(span).mean()
    return np.column_stack([np.ones(len(seconds)), logs])


def calibrate(held_out: HeldOut) -> Calibration:
    from scipy.optimize import minimize

    _, classifiers, classes = held_out.scores.shape
    shortest, longest = np.percentile(np.maximum(held_out.seconds, 0.01), [1, 99])
    basis = duration_basis(held_out.seconds, (shortest, longest))
    centred = held_out.scores - held_out.scores.mean(axis=2, keepdims=True, dtype=np.float64)
    means = np.tensordot(held_out.weights(), centred, 1)
    centred -= means
    spread = np.maximum(centred.std(axis=(0, 2)), 1e-9) * classifiers
    scores = centred / spread[:, None]
    weights = held_out.weights()[:, None] * len(np.unique(held_out.groups))
    truth = np.eye(classes)[held_out.labels]
    offset_prior = np.array([[_OFFSET_PRIOR], [_OFFSET_TREND_PRIOR]])

    def cost(flat: Floats) -> tuple[float, Floats]:
        scales, offsets = np.split(flat.reshape(2, -1), [classifiers], axis=1)
        log_posteriors = log_softmax(np.einsum("nk,nkc->nc", basis @ scales, scores) + basis @ offsets, axis=1)
        errors = weights * (np.exp(log_posteriors) - truth)
        common = scales.mean(axis=1, keepdims=True)
        pulls = np.hstack(
            [(_SCALE_PRIOR * common + _UNEQUAL_SCALES_PRIOR * (scales - common)) / classifiers, offset_prior * offsets]
        )
        gradient = basis.T @ np.hstack([np.einsum("nc,nkc->nk", errors, scores), errors]) + pulls
        return pulls.ravel() @ flat / 2 - np.sum(weights * truth * log_posteriors), gradient.ravel()

    best = minimize(cost, np.zeros(2 * (classifiers + classes)), jac=True, method="L-BFGS-B", tol=1e-11).x
    scales, offsets = np.split(best.reshape(2, -1), [classifiers], axis=1)
    return Calibration(scales=scales / spread, offsets=offsets - scales / spread @ means, seconds=(shortest, longest))
