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
# Nats for a standard deviation of the held-out scores. A classifier's own training rows lie many of those apart.
_UNSURE_SCALE = 0.01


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
    """No scale is negative at any duration.

    With few speakers, held-out scores can lean away from the truth, since a fold takes from its own class.
    The final classifier has no such lean, so a scale that turned them round would make it sure and wrong.
    """
    from scipy.optimize import minimize

    _, classifiers, classes = held_out.scores.shape
    span, (scores, means, spread) = _span(held_out.seconds), _standardised(held_out)
    basis = duration_basis(held_out.seconds, span)
    # Scales are sought at the shortest and the longest duration, where simple bounds keep all between them positive.
    from_ends = np.linalg.pinv(duration_basis(np.array(span), span))
    weights = held_out.weights()[:, None] * len(np.unique(held_out.groups))
    truth = np.eye(classes)[held_out.labels]
    offset_prior = np.array([[_OFFSET_PRIOR], [_OFFSET_TREND_PRIOR]])

    def parameters(flat: Floats) -> tuple[Floats, Floats]:
        at_ends, offsets = np.split(flat, [2 * classifiers])
        return from_ends @ at_ends.reshape(2, -1), offsets.reshape(2, -1)

    def cost(flat: Floats) -> tuple[float, Floats]:
        scales, offsets = parameters(flat)
        log_posteriors = log_softmax(np.einsum("nk,nkc->nc", basis @ scales, scores) + basis @ offsets, axis=1)
        errors = weights * (np.exp(log_posteriors) - truth)
        common = scales.mean(axis=1, keepdims=True)
        scale_pulls = (_SCALE_PRIOR * common + _UNEQUAL_SCALES_PRIOR * (scales - common)) / classifiers
        offset_pulls = offset_prior * offsets
        scale_gradient = from_ends.T @ (basis.T @ np.einsum("nc,nkc->nk", errors, scores) + scale_pulls)
        penalty = (np.sum(scale_pulls * scales) + np.sum(offset_pulls * offsets)) / 2
        gradient = np.append(scale_gradient, basis.T @ errors + offset_pulls)
        return penalty - np.sum(weights * truth * log_posteriors), gradient

    bounds = [(0, np.inf)] * (2 * classifiers) + [(-np.inf, np.inf)] * (2 * classes)
    best = minimize(cost, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-11).x
    scales, offsets = parameters(best)
    return Calibration(scales=scales / spread, offsets=offsets - scales / spread @ means, seconds=span)


def unsure(held_out: HeldOut) -> Calibration:
    """A back end that ranks the classes as the classifiers together do, and keeps their probabilities nearly equal."""
    _, means, spread = _standardised(held_out)
    scales = np.array([_UNSURE_SCALE / spread, np.zeros_like(spread)])
    return Calibration(scales=scales, offsets=-scales @ means, seconds=_span(held_out.seconds))


def _span(seconds: Floats) -> tuple[float, float]:
    shortest, longest = np.percentile(np.maximum(seconds, 0.01), [1, 99])
    # Where all last equally long, the two ends must still differ.
    return float(shortest), float(max(longest, 1.1 * shortest))


def _standardised(held_out: HeldOut) -> tuple[Floats, Floats, Floats]:
    """The scores less their `[classifier, class]` means and over each classifier's spread, with those two."""
    centred = held_out.scores - held_out.scores.mean(axis=2, keepdims=True, dtype=np.float64)
    means = np.tensordot(held_out.weights(), centred, 1)
    centred -= means
    spread = np.maximum(centred.std(axis=(0, 2)), 1e-9) * held_out.scores.shape[1]
    return centred / spread[:, None], means, spread
