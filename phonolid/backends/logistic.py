"""Logistic calibration with few parameters: scales for the score streams, and offsets for the classes."""

from abc import abstractmethod
from dataclasses import replace
from typing import Literal

import numpy as np
from pydantic import Field
from scipy.special import log_softmax

from phonolid.backends.calibration import Calibration, duration_basis
from phonolid.backends.held_out import HeldOut
from phonolid.backends.training import BackendSettings, ValidatedBackend
from phonolid.core.records import Floats

# Precisions of the Gaussian priors, against a likelihood that counts each group of segments once.
_SCALE_PRIOR = 0.02
_UNEQUAL_SCALES_PRIOR = 2.0
_OFFSET_PRIOR = 0.5
_OFFSET_TREND_PRIOR = 4.0
# Nats for a standard deviation of the held-out scores. A classifier's own training rows lie many of those apart.
_UNSURE_SCALE = 0.01
# Nats a segment.
_LEAST_OFFSET_GAIN = 0.1


class LinearSettings(BackendSettings):
    """The settings of a back end that is a `Calibration`."""

    @abstractmethod
    def calibration(self, held_out: HeldOut) -> Calibration:
        """The back end for these rows, with no validation."""

    def fit(self, held_out: HeldOut) -> ValidatedBackend:
        folds, validated = held_out.inner_folds(), np.zeros((len(held_out.labels), held_out.classes))
        for fold in np.unique(folds):
            held = folds == fold
            # Where one speaker is all that was held out, no other can judge the fit.
            calibration = self.calibration(held_out if held.all() else held_out.rows(~held))
            validated[held] = calibration.apply(held_out.scores[held], held_out.seconds[held])
        return ValidatedBackend(self.calibration(held_out), validated)


class LogisticSettings(LinearSettings):
    """Calibrates with a scale for each score stream."""

    kind: Literal["logistic"] = "logistic"

    def calibration(self, held_out: HeldOut) -> Calibration:
        return calibrate(held_out)


class AverageSettings(LinearSettings):
    """Calibrates the plain mean of the score streams."""

    kind: Literal["average"] = "average"

    def calibration(self, held_out: HeldOut) -> Calibration:
        streams = held_out.scores.shape[1]
        fitted = calibrate(held_out.with_scores(held_out.scores.mean(axis=1, keepdims=True)))
        return fitted.model_copy(update={"scales": np.repeat(fitted.scales / streams, streams, axis=1)})


class CautiousSettings(LinearSettings):
    """For a fusion of back ends: goes only part of the way from its first member alone to what `logistic` would fit."""

    kind: Literal["cautious"] = "cautious"
    share: float = Field(default=0.25, gt=0, le=1, description="Of the way from the first member to `logistic`.")

    def calibration(self, held_out: HeldOut) -> Calibration:
        fitted = calibrate(held_out)
        scales = self.share * fitted.scales
        scales[0, 0] += 1 - self.share
        return fitted.replaced(scales=scales, offsets=self.share * fitted.offsets)


def calibrate(held_out: HeldOut) -> Calibration:
    """The calibration of least penalised cross-entropy on these rows, with no negative scale at any duration.

    With few speakers, held-out scores can lean away from the truth, since a fold takes from its own class.
    The final classifier has no such lean, so a scale that turned them round would make it sure and wrong.

    Rows of unlearned classes would teach it to distrust all that is learned. So they set only the scales of stand-ins,
    which are the streams that give nothing to any learned class.
    """
    span, unlearned = seconds_range(held_out.seconds), held_out.unlearned
    if unlearned is None or unlearned.all() or not unlearned.any():
        return _least_cross_entropy(held_out, span)
    learned = held_out.rows(~unlearned)
    usual = learned.scores[np.arange(len(learned.labels)), :, learned.labels].any(axis=0)
    first = _least_cross_entropy(learned.with_scores(learned.scores[:, usual]), span)
    scales = np.zeros((2, len(usual)))
    scales[:, usual] = first.scales
    if not usual.all():
        settled = first.apply(held_out.scores[:, usual], held_out.seconds)
        scales[:, ~usual] = _least_cross_entropy(held_out.with_scores(held_out.scores[:, ~usual]), span, settled).scales
    return first.replaced(scales=scales)


def _least_cross_entropy(held_out: HeldOut, span: tuple[float, float], settled: Floats | float = 0.0) -> Calibration:
    """The calibration whose log-likelihoods best add to those that are `settled`."""
    from scipy.optimize import minimize

    _, streams, classes = held_out.scores.shape
    scores, means, spread = _standardised(held_out)
    basis = duration_basis(held_out.seconds, span)
    # Scales are sought at the shortest and the longest duration, where simple bounds keep all between them positive.
    from_ends = np.linalg.pinv(duration_basis(np.array(span), span))
    weights = held_out.weights()[:, None] * len(np.unique(held_out.groups))
    truth = np.eye(classes)[held_out.labels]
    offset_prior = np.array([[_OFFSET_PRIOR], [_OFFSET_TREND_PRIOR]])

    def parameters(flat: Floats) -> tuple[Floats, Floats]:
        at_ends, offsets = np.split(flat, [2 * streams])
        return from_ends @ at_ends.reshape(2, -1), offsets.reshape(2, -1)

    def cost(flat: Floats) -> tuple[float, Floats]:
        scales, offsets = parameters(flat)
        added = np.einsum("nk,nkc->nc", basis @ scales, scores) + basis @ offsets
        log_posteriors = log_softmax(settled + added, axis=1)
        errors = weights * (np.exp(log_posteriors) - truth)
        common = scales.mean(axis=1, keepdims=True)
        scale_prior_gradient = (_SCALE_PRIOR * common + _UNEQUAL_SCALES_PRIOR * (scales - common)) / streams
        offset_prior_gradient = offset_prior * offsets
        scale_gradient = from_ends.T @ (basis.T @ np.einsum("nc,nkc->nk", errors, scores) + scale_prior_gradient)
        penalty = (np.sum(scale_prior_gradient * scales) + np.sum(offset_prior_gradient * offsets)) / 2
        gradient = np.append(scale_gradient, basis.T @ errors + offset_prior_gradient)
        return penalty - np.sum(weights * truth * log_posteriors), gradient

    offset_bounds = (-np.inf, np.inf) if held_out.class_offsets else (0, 0)
    bounds = [(0, np.inf)] * (2 * streams) + [offset_bounds] * (2 * classes)
    best = minimize(cost, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-11).x
    scales, offsets = parameters(best)
    return Calibration(scales=scales / spread, offsets=offsets - scales / spread @ means, seconds_range=span)


def needs_offsets(held_out: HeldOut) -> bool:
    """Whether offsets gain much in cross-validation. A small gain is from the quirks of the training collection."""

    def cross_entropy(class_offsets: bool) -> float:
        validated = LogisticSettings().fit(replace(held_out, class_offsets=class_offsets)).log_likelihoods
        return float(-held_out.weights() @ log_softmax(validated, axis=1)[np.arange(len(validated)), held_out.labels])

    return cross_entropy(False) - cross_entropy(True) > _LEAST_OFFSET_GAIN


def near_uniform_calibration(held_out: HeldOut) -> Calibration:
    """A back end that ranks the classes as the classifiers together do, and keeps their probabilities nearly equal."""
    _, means, spread = _standardised(held_out)
    scales = np.array([_UNSURE_SCALE / spread, np.zeros_like(spread)])
    return Calibration(scales=scales, offsets=-scales @ means, seconds_range=seconds_range(held_out.seconds))


def seconds_range(seconds: Floats) -> tuple[float, float]:
    """The range of durations that a calibration follows: from the 1st percentile to the 99th."""
    shortest, longest = np.percentile(np.maximum(seconds, 0.01), [1, 99])
    # Where all last equally long, the two ends must still differ.
    return float(shortest), float(max(longest, 1.1 * shortest))


def _standardised(held_out: HeldOut) -> tuple[Floats, Floats, Floats]:
    """The standardised scores, then the means `[stream, class]` and the spread of each stream that made them so."""
    centred = held_out.scores - held_out.scores.mean(axis=2, keepdims=True, dtype=np.float64)
    means = np.tensordot(held_out.weights(), centred, 1)
    if not held_out.class_offsets:
        means[:] = 0
    centred -= means
    spread = np.maximum(centred.std(axis=(0, 2)), 1e-9) * held_out.scores.shape[1]
    return centred / spread[:, None], means, spread
