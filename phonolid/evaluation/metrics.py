"""Error rates of detection trials.

`ratios[segment, target]` are log-likelihood ratios. `truth[segment]` is a target's number, or OUT_OF_SET.
"""

import numpy as np

from phonolid.core.records import Floats, Ints, Mask
from phonolid.evaluation.detection import OUT_OF_SET_PRIOR, TARGET_PRIOR

OUT_OF_SET = -1
# The choice where the best scores are equal, as for a segment with no speech. It is never right.
UNDECIDED = -2

_RESAMPLES = 1000
_TIE_TOLERANCE = 1e-12


def forced_choices(scores: Floats) -> Ints:
    """The best column of each row, or UNDECIDED, so that no class gains by its place in the alphabet."""
    is_best = np.isclose(scores, scores.max(axis=1, keepdims=True), rtol=0, atol=_TIE_TOLERANCE)
    return np.where(is_best.sum(axis=1) == 1, scores.argmax(axis=1), UNDECIDED)


def _is_target(ratios: Floats, truth: Ints) -> Mask:
    return truth[:, None] == np.arange(ratios.shape[1])


class _Thresholds:
    """The trials in order, with every threshold that falls between two different ratios."""

    def __init__(self, ratios: Floats, truth: Ints) -> None:
        self.order = np.argsort(ratios, axis=None)
        self.is_target = _is_target(ratios, truth).ravel()[self.order]
        self.rejected = np.flatnonzero(np.diff(ratios.ravel()[self.order], prepend=-np.inf, append=np.inf))

    def errors(self, weights: Floats) -> tuple[Floats, Floats]:
        """The weight of the misses and of the false alarms at each threshold, from accepting all to none."""
        ordered = weights.ravel()[self.order]
        misses, correct_rejections = (
            np.append(0, np.cumsum(ordered * side))[self.rejected] for side in (self.is_target, ~self.is_target)
        )
        return misses, correct_rejections[-1] - correct_rejections

    def equal_error_rate(self, weights: Floats) -> float:
        """The EER of the weighted trials, or NaN if they lack targets or non-targets."""
        misses, false_alarms = self.errors(weights)
        if not misses[-1] or not false_alarms[0]:
            return np.nan
        misses, false_alarms = misses / misses[-1], false_alarms / false_alarms[0]
        return float(np.interp(0, misses - false_alarms, misses))


def error_rates(ratios: Floats, truth: Ints) -> tuple[Floats, Floats]:
    """The points of the DET curve: the rates of misses and of false alarms."""
    misses, false_alarms = _Thresholds(ratios, truth).errors(np.ones(ratios.shape))
    return misses / misses[-1], false_alarms / false_alarms[0]


def eer(ratios: Floats, truth: Ints) -> float:
    """The equal error rate, from 0 to 1, pooled over all trials."""
    return _Thresholds(ratios, truth).equal_error_rate(np.ones(ratios.shape))


def eer_draws(ratios: Floats, truth: Ints, groups: Ints) -> Floats:
    """The EER of each bootstrap resample that has one.

    Whole groups are drawn, since one speaker's errors go together, and the same ones for every system.
    """
    thresholds = _Thresholds(ratios, truth)
    names, members = np.unique(groups, return_inverse=True)
    random, uniform = np.random.default_rng(0), np.full(len(names), 1 / len(names))
    draws = (random.multinomial(len(names), uniform)[members] for _ in range(_RESAMPLES))
    rates = np.array([thresholds.equal_error_rate(np.repeat(draw.astype(float), ratios.shape[1])) for draw in draws])
    return rates[~np.isnan(rates)]


def interval(draws: Floats) -> tuple[float, float]:
    """The bounds of the central 95 % of bootstrap draws."""
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(low), float(high)


def eer_interval(ratios: Floats, truth: Ints, groups: Ints) -> tuple[float, float]:
    """The 95 % interval of the EER, by a bootstrap over groups."""
    return interval(eer_draws(ratios, truth, groups))


def _costs(ratios: Floats, truth: Ints) -> Floats:
    """What an error in each trial adds to Cavg. Targets with no segments are left out."""
    present = np.isin(np.arange(ratios.shape[1]), truth)
    out_of_set = truth == OUT_OF_SET
    out_of_set_prior = OUT_OF_SET_PRIOR if out_of_set.any() else 0
    non_target_prior = (1 - TARGET_PRIOR - out_of_set_prior) / max(1, int(present.sum()) - 1)
    priors = np.where(
        _is_target(ratios, truth), TARGET_PRIOR, np.where(out_of_set, out_of_set_prior, non_target_prior)[:, None]
    )
    # The shift by 1 gives OUT_OF_SET a bin.
    segments_of_language = np.bincount(truth + 1)[truth + 1]
    return priors * present / present.sum() / segments_of_language[:, None]


def cavg(ratios: Floats, truth: Ints) -> float:
    """NIST's average cost of accepting the ratios above 0, with open-set costs if any segment is out-of-set."""
    return float(_costs(ratios, truth)[(ratios > 0) != _is_target(ratios, truth)].sum())


def min_cavg(ratios: Floats, truth: Ints) -> float:
    """Cavg at the best threshold that all targets share."""
    miss_costs, false_alarm_costs = _Thresholds(ratios, truth).errors(_costs(ratios, truth))
    return float((miss_costs + false_alarm_costs).min())


def cllr(ratios: Floats, truth: Ints) -> float:
    """The log-likelihood-ratio cost in bits, with targets and non-targets weighted equally."""
    is_target = _is_target(ratios, truth)
    nats = np.logaddexp(0, -ratios[is_target]).mean() + np.logaddexp(0, ratios[~is_target]).mean()
    return float(nats / 2 / np.log(2))
