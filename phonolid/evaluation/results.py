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
    """The measures of one duration and condition. `eer_low` and `eer_high` bound the EER's 95 % interval."""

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
        # Cavg is that of the decisions, which a trial file need not have made at a ratio of 0.
        signed_decisions = trials.accepted - 0.5
        rates = _per_cent(
            accuracy=np.mean(trials.choices == truth),
            eer=metrics.eer(ratios, truth),
            eer_low=low,
            eer_high=high,
            cavg=metrics.cavg(signed_decisions, truth),
            min_cavg=metrics.min_cavg(ratios, truth),
        )
        cllr = round(metrics.cllr(ratios, truth), 3)
        return cls(duration=trials.duration, condition=trials.condition, segments=len(truth), cllr=cllr, **rates)


class Comparison(Record):
    """A system against a baseline on the same trials.

    `change` is the EER less the baseline's. `p` is the one-tailed probability of no gain, by the paired bootstrap.
    """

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
        eer, baseline_eer = metrics.eer(trials.ratios, trials.truth), metrics.eer(baseline.ratios, baseline.truth)
        draws = metrics.eer_draws(trials.ratios, trials.truth, trials.groups)
        baseline_draws = metrics.eer_draws(baseline.ratios, baseline.truth, baseline.groups)
        changes = draws - baseline_draws
        low, high = metrics.interval(changes)
        rates = _per_cent(
            eer=eer, baseline_eer=baseline_eer, change=eer - baseline_eer, change_low=low, change_high=high
        )
        # With one speaker every draw is the test itself, which shows nothing.
        no_gain = (1 + np.sum(changes >= 0)) / (1 + len(changes)) if np.ptp(trials.groups) else 1
        return cls(duration=trials.duration, condition=trials.condition, p=round(no_gain, 3), **rates)


class LanguageResult(Record):
    """The measures of one label of the test.

    `errors` are those of the forced choice. `eer` is of its target's detector on its own segments, against those of
    all other targets, and is "" if there are none.
    """

    language: str
    segments: int
    errors: float
    eer: float | str


def by_language(trials: Trials) -> Iterator[LanguageResult]:
    """The result of each target, followed by those of its dialects."""
    for target in np.unique(trials.truth):
        name, of_target = trials.targets[target], trials.truth == target
        labels = sorted(set(trials.labels[of_target].tolist()))
        dialects = {label: trials.labels == label for label in labels if folded(label) != folded(name)}
        for label, rows in ({name: of_target} | dialects).items():
            used = rows | ~of_target
            rates = _per_cent(
                errors=np.mean(trials.choices[rows] != target),
                eer=metrics.eer(trials.ratios[used][:, [target]], np.where(rows[used], 0, OUT_OF_SET)),
            )
            eer = "" if of_target.all() else rates["eer"]
            yield LanguageResult(language=label, segments=rows.sum(), errors=rates["errors"], eer=eer)


def _per_cent(**rates: float | np.floating) -> dict[str, float]:
    return {name: round(100 * float(rate), 2) for name, rate in rates.items()}
