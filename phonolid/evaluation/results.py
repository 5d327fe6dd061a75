"""The rows of a results table, from the log-likelihoods of test segments."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from phonolid.corpus.folds import find_groups
from phonolid.corpus.labels import language_of
from phonolid.corpus.manifest import Row
from phonolid.errors import PhonolidError, raise_faults
from phonolid.evaluation import metrics
from phonolid.evaluation.decisions import Level, at_level, detection_ratios, pool_dialects
from phonolid.evaluation.metrics import OUT_OF_SET
from phonolid.records import Floats, Ints, Record

log = logging.getLogger(__name__)

_MOST_NOMINAL_DURATIONS = 12


class Result(Record):
    """Rates are in per cent."""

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


@dataclass(frozen=True)
class Task:
    """Which of the trained classes are detected, and at what level."""

    classes: Sequence[str]
    level: Level
    chosen: Sequence[str] = ()

    def targets(self) -> list[str]:
        names = {at_level(label, self.level).casefold(): at_level(label, self.level) for label in self.classes}
        if unknown := [name for name in self.chosen if name.casefold() not in names]:
            valid = ", ".join(sorted(names.values()))
            raise PhonolidError(f"{', '.join(unknown)}: not among the trained {self.level}s, which are {valid}.")
        targets = sorted({names[name.casefold()] for name in self.chosen or names})
        if len(targets) < 2:
            raise PhonolidError(f"Detection needs two or more targets, but the only {self.level} is {targets[0]}.")
        return targets

    def truth(self, rows: Sequence[Row]) -> Ints:
        numbers = {name.casefold(): number for number, name in enumerate(self.targets())}
        divided = {language_of(name) for name in numbers if "." in name} - set(numbers)
        raise_faults(
            [
                f"{row.origin}: {row.language!r} does not say which dialect it is"
                for row in rows
                if row.language.casefold() in divided
            ]
        )
        return np.array([numbers.get(at_level(row.language, self.level).casefold(), OUT_OF_SET) for row in rows])

    def split(self, log_likelihoods: Floats) -> tuple[Floats, Floats]:
        """The log-likelihoods of the targets, and of the other trained languages."""
        names, pooled = pool_dialects(log_likelihoods, self.classes, self.level)
        is_target = np.isin(names, self.targets())
        return pooled[:, is_target], pooled[:, ~is_target]


def evaluate(task: Task, rows: Sequence[Row], log_likelihoods: Floats) -> Iterator[Result]:
    """A closed-set result for all rows and for each nominal duration, and an open-set one where there can be."""
    truth, groups = task.truth(rows), find_groups(rows)
    if (truth == OUT_OF_SET).all():
        raise PhonolidError(
            f"{rows[0].origin}: no test row is in one of the targets ({', '.join(task.targets())}). "
            "Out-of-set speech is tested together with in-set speech, as in `tests: [inside+outside]`."
        )
    targets, others = task.split(log_likelihoods)
    durations = np.array([row.duration or np.nan for row in rows])
    nominal = np.unique(durations[~np.isnan(durations)])
    if len(nominal) > _MOST_NOMINAL_DURATIONS:
        log.warning("%s: the durations look measured, not nominal, so they get no rows of their own", rows[0].origin)
        nominal = nominal[:0]
    selections = {"all": np.ones(len(rows), bool)} | {f"{seconds:g}": durations == seconds for seconds in nominal}
    for duration, selected in selections.items():
        closed = selected & (truth != OUT_OF_SET)
        if closed.any():
            yield _result(duration, targets[closed], others[closed], truth[closed], groups[closed])
        if closed.any() and (closed != selected).any():
            yield _result(duration, targets[selected], others[selected], truth[selected], groups[selected])


def _result(duration: str, targets: Floats, others: Floats, truth: Ints, groups: Ints) -> Result:
    open_set = bool((truth == OUT_OF_SET).any())
    ratios = detection_ratios(targets, open_set, others)
    choices = np.hstack([targets, others] if open_set else [targets]).argmax(axis=1)
    choices[choices >= targets.shape[1]] = OUT_OF_SET
    low, high = metrics.eer_interval(ratios, truth, groups)
    rates = {
        "accuracy": float(np.mean(choices == truth)),
        "eer": metrics.eer(ratios, truth),
        "eer_low": low,
        "eer_high": high,
        "cavg": metrics.cavg(ratios, truth),
        "min_cavg": metrics.min_cavg(ratios, truth),
    }
    return Result(
        duration=duration,
        condition="open" if open_set else "closed",
        segments=len(truth),
        cllr=round(metrics.cllr(ratios, truth), 3),
        **{name: round(100 * rate, 2) for name, rate in rates.items()},
    )
