"""The rows of the results tables. Rates are in per cent."""

from collections.abc import Iterator
from typing import Self

import numpy as np

from phonolid.core.records import Record
from phonolid.core.text import folded
from phonolid.evaluation import metrics
from phonolid.evaluation.metrics import OUT_OF_SET
from phonolid.evaluation.trials import Trials


class Result(Record):
    duration: str
    condition: str
    segments: int
    accuracy: float
    eer: float
    eer_low: float
    eer_high: float
    cavg: float
    min_cavg: float
    cllr: float

    @classmethod
    def of(cls, trials: Trials) -> Self:
        ratios, truth = trials.ratios, trials.truth
        low, high = metrics.eer_interval(ratios, truth, trials.groups)
        rates = _per_cent(
            accuracy=np.mean(trials.choices == truth),
            eer=metrics.eer(ratios, truth),
            eer_low=low,
            eer_high=high,
            cavg=metrics.cavg(trials.accepted - 0.5, truth),
            min_cavg=metrics.min_cavg(ratios, truth),
        )
        cllr = round(metrics.cllr(ratios, truth), 3)
        return cls(duration=trials.duration, condition=trials.condition, segments=len(truth), cllr=cllr, **rates)


class Comparison(Record):
    """`change` is the EER less the baseline's. `p` is the one-tailed chance of no gain, by the paired bootstrap."""

    duration: str
    condition: str
    eer: float
    baseline_eer: float
    change: float
    change_low: float
    change_high: float
    p: float

    @classmethod
    def of(cls, trials: Trials, baseline: Trials) -> Self:
        own, other = (metrics.eer(side.ratios, side.truth) for side in (trials, baseline))
        own_draws, other_draws = (metrics.eer_draws(s.ratios, s.truth, s.groups) for s in (trials, baseline))
        changes = own_draws - other_draws
        low, high = metrics.interval(changes)
        rates = _per_cent(eer=own, baseline_eer=other, change=own - other, change_low=low, change_high=high)
        # With one speaker every draw is the test itself, which shows nothing.
        no_gain = (1 + np.sum(changes >= 0)) / (1 + len(changes)) if np.ptp(trials.groups) else 1
        return cls(duration=trials.duration, condition=trials.condition, p=round(no_gain, 3), **rates)


class LanguageResult(Record):
    """For one label of the test: its target's detector on its own segments, against those of all other targets."""

    language: str
    segments: int
    errors: float
    eer: float | str


def by_language(trials: Trials) -> Iterator[LanguageResult]:
    """Each target, followed by its dialects."""
    for target in np.unique(trials.truth):
        name, own = trials.targets[target], trials.truth == target
        dialects = {label: trials.labels == label for label in sorted(set(trials.labels[own].tolist()))}
        for label, rows in ({name: own} | {d: r for d, r in dialects.items() if folded(d) != folded(name)}).items():
            used = rows | ~own
            rates = _per_cent(
                errors=np.mean(trials.choices[rows] != target),
                eer=metrics.eer(trials.ratios[used][:, [target]], np.where(rows[used], 0, OUT_OF_SET)),
            )
            eer = "" if own.all() else rates["eer"]
            yield LanguageResult(language=label, segments=rows.sum(), errors=rates["errors"], eer=eer)


def _per_cent(**rates: float | np.floating) -> dict[str, float]:
    return {name: round(100 * float(rate), 2) for name, rate in rates.items()}
