"""Detection trials, from the log-likelihoods of test segments."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from phonolid.core.records import Array, Floats, Ints, Mask
from phonolid.core.text import folded
from phonolid.corpus.folds import find_groups
from phonolid.corpus.labels import one_spelling, within
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment
from phonolid.errors import PhonolidError, raise_faults
from phonolid.evaluation.detection import detection_ratios
from phonolid.evaluation.metrics import OUT_OF_SET, forced_choices
from phonolid.inference.levels import Level, at_level, pool

log = logging.getLogger(__name__)

_MOST_NOMINAL_DURATIONS = 12


@dataclass(frozen=True)
class Trials:
    """The detection trials of one duration and condition. Each array has a row for each segment.

    `log_likelihoods`, their `ratios` and the decisions `accepted` have a column for each target. `truth` and
    `choices` are targets' numbers, or OUT_OF_SET. A choice may also be UNDECIDED.
    """

    duration: str
    condition: str
    targets: Sequence[str]
    ids: Array
    labels: Array
    groups: Ints
    truth: Ints
    log_likelihoods: Floats
    ratios: Floats
    accepted: Mask
    choices: Ints

    def rows(self, chosen: Mask, duration: str) -> Self:
        """The trials of the chosen segments, under the name of another duration."""
        arrays: dict[str, Any] = {
            name: value[chosen] for name, value in vars(self).items() if isinstance(value, np.ndarray)
        }
        return replace(self, duration=duration, **arrays)


@dataclass(frozen=True)
class Task:
    """Which of the trained classes are detected, and at what level."""

    classes: Sequence[str]
    level: Level
    chosen: Sequence[str] = ()

    def targets(self) -> list[str]:
        """The sorted names of the targets: the `chosen` ones, or else all at the task's level.

        A chosen target may be any start of a label, and then has all the classes that it starts.
        """
        starts = (label.rsplit(".", cut)[0] for label in self.classes for cut in range(1 + label.count(".")))
        names = {folded(name): name for name in starts}
        if unknown := [name for name in self.chosen if folded(name) not in names]:
            valid = ", ".join(sorted(names.values()))
            raise PhonolidError(f"{', '.join(unknown)}: not among the trained languages, which are {valid}.")
        if self.chosen:
            wanted = {names[folded(name)] for name in self.chosen}
        else:
            wanted = {at_level(label, self.level) for label in self.classes}
        targets = sorted(wanted & {within(label, wanted) for label in self.classes})
        if len(targets) < 2:
            raise PhonolidError(f"Detection needs two or more targets, but the only {self.level} is {targets[0]!r}.")
        return targets

    def owners(self, rows: Sequence[Row]) -> Ints:
        """The number of each row's target, or OUT_OF_SET."""
        targets = self.targets()
        numbers = {}
        for label in {row.language for row in rows}:
            target = within(label, targets)
            numbers[label] = targets.index(target) if target else OUT_OF_SET
        return np.array([numbers[row.language] for row in rows])

    def truth(self, rows: Sequence[Row]) -> Ints:
        """The `owners` of the rows. A row that names only the language of a target dialect is a fault."""
        targets, truth = self.targets(), self.owners(rows)
        out_of_set = [row for row, number in zip(rows, truth, strict=True) if number == OUT_OF_SET]
        vague = [row for row in out_of_set if any(within(target, [row.language]) for target in targets)]
        raise_faults([f"{row.origin}: {row.language!r} does not say which dialect it is" for row in vague])
        return truth

    def split(self, log_likelihoods: Floats) -> tuple[Floats, Floats]:
        """The log-likelihoods of the targets, and of the other trained languages."""
        targets = self.targets()
        owners = [within(label, targets) or at_level(label, self.level) for label in self.classes]
        names, pooled = pool(log_likelihoods, owners)
        is_target = np.isin(names, targets)
        return pooled[:, is_target], pooled[:, ~is_target]

    def trials(self, rows: Sequence[Segment], log_likelihoods: Floats) -> Iterator[Trials]:
        """Closed-set trials of all rows and of each nominal duration, and open-set ones where there can be."""
        names, truth = self.targets(), self.truth(rows)
        if (truth == OUT_OF_SET).all():
            raise PhonolidError(
                f"{rows[0].origin}: no test row is in one of the targets ({', '.join(names)}). "
                "Out-of-set speech is tested together with in-set speech, as in `tests: [inside+outside]`."
            )
        spelling = one_spelling(row.language for row in rows)
        targets, others = self.split(log_likelihoods)
        ids, labels = np.array([row.parent for row in rows]), np.array([spelling[row.language] for row in rows])
        groups = find_groups(rows)

        def under(condition: str, candidates: Floats) -> Trials:
            ratios, choices = detection_ratios(targets, condition == "open", others), forced_choices(candidates)
            choices[choices >= len(names)] = OUT_OF_SET
            return Trials("all", condition, names, ids, labels, groups, truth, targets, ratios, ratios > 0, choices)

        closed_set, open_set = under("closed", targets), under("open", np.hstack([targets, others]))
        # Cuts repeat the speech of their rows, so they are left out of `all`.
        for duration, selected in by_duration(rows, np.array([row.role != "cut" for row in rows])).items():
            closed = selected & (truth != OUT_OF_SET)
            if closed.any():
                yield closed_set.rows(closed, duration)
            if closed.any() and (closed != selected).any():
                yield open_set.rows(selected, duration)


def by_duration(rows: Sequence[Row], whole: Mask) -> dict[str, Mask]:
    """A mask of the rows of each nominal duration. `whole` flags those that are not cuts, and is the mask of "all"."""
    durations = np.array([row.duration or np.nan for row in rows])
    if len(set(durations[whole & ~np.isnan(durations)])) > _MOST_NOMINAL_DURATIONS:
        log.warning("%s: the durations look measured, not nominal, so they get no rows of their own", rows[0].origin)
        durations[whole] = np.nan
    return {"all": whole} | {f"{seconds:g}": durations == seconds for seconds in np.unique(durations[durations > 0])}
