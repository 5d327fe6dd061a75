"""Detection trials, from the log-likelihoods of test segments."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from phonolid.corpus.folds import find_groups
from phonolid.corpus.labels import language_of, one_spelling
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment
from phonolid.errors import PhonolidError, raise_faults
from phonolid.evaluation.decisions import Level, at_level, detection_ratios, pool_dialects
from phonolid.evaluation.metrics import OUT_OF_SET
from phonolid.records import Array, Floats, Ints, Mask

log = logging.getLogger(__name__)

_MOST_NOMINAL_DURATIONS = 12


@dataclass(frozen=True)
class Trials:
    """The segments of one duration and condition. `truth` and `choices` are targets' numbers, or OUT_OF_SET."""

    duration: str
    condition: str
    targets: Sequence[str]
    labels: Array
    groups: Ints
    truth: Ints
    log_likelihoods: Floats
    ratios: Floats
    choices: Ints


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

    def trials(self, rows: Sequence[Segment], log_likelihoods: Floats) -> Iterator[Trials]:
        """Closed-set trials of all rows and of each nominal duration, and open-set ones where there can be."""
        names, truth, groups = self.targets(), self.truth(rows), find_groups(rows)
        if (truth == OUT_OF_SET).all():
            raise PhonolidError(
                f"{rows[0].origin}: no test row is in one of the targets ({', '.join(names)}). "
                "Out-of-set speech is tested together with in-set speech, as in `tests: [inside+outside]`."
            )
        spelling = one_spelling(row.language for row in rows)
        labels, (targets, others) = np.array([spelling[row.language] for row in rows]), self.split(log_likelihoods)
        for duration, selected in _by_duration(rows).items():
            closed = selected & (truth != OUT_OF_SET)
            conditions = {"closed": closed} | ({"open": selected} if (closed != selected).any() else {})
            for condition, own in conditions.items() if closed.any() else ():
                ratios = detection_ratios(targets[own], condition == "open", others[own])
                choices = np.hstack([targets, others] if condition == "open" else [targets])[own].argmax(axis=1)
                choices[choices >= len(names)] = OUT_OF_SET
                yield Trials(
                    duration, condition, names, labels[own], groups[own], truth[own], targets[own], ratios, choices
                )


def _by_duration(rows: Sequence[Segment]) -> dict[str, Mask]:
    """Cuts repeat the speech of their rows, so they are left out of `all`."""
    durations, whole = np.array([row.duration or np.nan for row in rows]), np.array([row.role != "cut" for row in rows])
    if len(set(durations[whole & ~np.isnan(durations)])) > _MOST_NOMINAL_DURATIONS:
        log.warning("%s: the durations look measured, not nominal, so they get no rows of their own", rows[0].origin)
        durations[whole] = np.nan
    return {"all": whole} | {f"{seconds:g}": durations == seconds for seconds in np.unique(durations[durations > 0])}
