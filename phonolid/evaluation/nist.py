"""NIST's trial files. A line is: test, target, condition, segment, decision, score, and perhaps the true language."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from phonolid.core.files import read_text
from phonolid.core.text import folded
from phonolid.corpus.folds import find_groups
from phonolid.corpus.labels import language_of, within
from phonolid.corpus.manifest import Row
from phonolid.corpus.nist_keys import TARGETS_2007
from phonolid.corpus.separators import find_separator, split_line
from phonolid.errors import PhonolidError, raise_faults
from phonolid.evaluation.metrics import OUT_OF_SET, forced_choices
from phonolid.evaluation.trials import Trials, by_duration

GENERAL = "general_lr"

_LINE = re.compile(r"(\S+) (\S+) (closed|open)(?:[_-]set)? (\S+) (t|f|true|false) (\S+)(?: \S+)?", re.IGNORECASE)
_MOST_TITLE_LINES = 5
_SCORERS_OUT_OF_SET = "zzz"


class _Verdict(NamedTuple):
    accepted: bool
    score: float
    origin: str


# By segment and target.
_Verdicts = dict[str, dict[str, _Verdict]]


def trial_lines(task: str, trials: Trials, test_labels: Collection[str]) -> Iterator[str]:
    """A line for each segment and target. `test_labels` are those of the whole test, out-of-set ones too."""
    names = _target_names(task, trials.targets, test_labels)
    labels = [_true_label(*pair) for pair in zip(trials.labels, trials.truth, strict=True)]
    segments = list(map(_bare, trials.ids))
    if len(set(segments)) < len(segments):
        segments = list(map(_token, trials.ids))
    for segment, label, ratios in zip(segments, labels, trials.ratios, strict=True):
        for name, ratio in zip(map(_token, names), ratios, strict=True):
            decision = "t" if ratio > 0 else "f"
            yield f"{task} {name} {trials.condition}_set {segment} {decision} {ratio:.7g} {_token(label)}"


def _target_names(task: str, targets: Sequence[str], test_labels: Collection[str]) -> Sequence[str]:
    """The targets' names as NIST's scorer knows them, where that leaves no doubt.

    Those are languages in the general test, and dialects in any other.
    """
    if task != GENERAL:
        short = [target.rpartition(".")[2] for target in targets]
        return short if len(set(short)) == len(short) else targets

    def stands_for_its_language(target: str) -> bool:
        related = (label for label in (*targets, *test_labels) if within(label, [language_of(target)]))
        return language_of(target) in TARGETS_2007 and all(within(label, [target]) for label in related)

    return [language_of(target) if stands_for_its_language(target) else target for target in targets]


def _true_label(label: str, truth: int) -> str:
    """The label to write as a segment's true language.

    The scorer would take German in 2005 for a target of 2007, so it gets its own name for what is out-of-set.
    """
    if truth == OUT_OF_SET and any(target in label.lower() for target in TARGETS_2007):
        return _SCORERS_OUT_OF_SET
    return label


def _token(text: str) -> str:
    """The text as one field, with its white space percent-encoded."""
    return re.sub(r"\s", lambda blank: f"%{ord(blank[0]):02X}", text)


def _bare(segment: str) -> str:
    """A segment's id as NIST has it, without the set that our importers put first."""
    return _token(re.sub(r"^lid\d\d[de]1:", "", segment))


def read_trials(path: Path, key: Sequence[Row]) -> Iterator[tuple[str, Trials]]:
    """The name and the trials of each test in a file, by condition and duration.

    Every trial that the key calls for must be there.
    """
    rows = {folded(_bare(row.id)): row for row in key} | {folded(_token(row.id)): row for row in key}
    for (test, condition), verdicts in _parse(path).items():
        # A row with two different channels is scored as two segments.
        found = {name: rows.get(name) or rows.get(re.sub(r"-c\d+$", "", name)) for name in verdicts}
        unlisted = [name for name, row in found.items() if not row]
        raise_faults([f"{_first_origin(verdicts[name])}: {name} is not in the key" for name in unlisted])
        scored = {name: row for name, row in found.items() if row}
        yield from ((test, trials) for trials in _trials(f"{path}: {test}", condition, verdicts, scored, key))


def _first_origin(verdicts: dict[str, _Verdict]) -> str:
    return next(iter(verdicts.values())).origin


def _parse(path: Path) -> dict[tuple[str, str], _Verdicts]:
    """The verdicts in a file, by test and condition."""
    tests: dict[tuple[str, str], _Verdicts] = defaultdict(lambda: defaultdict(dict))
    faults = []
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        fields = _fields(line)
        if not fields:
            is_blank_or_comment = re.fullmatch(r"[\s,;]*|\s*[#;].*", line, re.DOTALL)
            is_title = not tests and number <= _MOST_TITLE_LINES
            if not is_blank_or_comment and not is_title:
                faults.append(f"{path}:{number}: expected a test, target, condition, segment, t or f, and a score")
            continue
        test, target, condition, segment, decision, score = map(folded, fields.groups())
        if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|\.\d+)(e[-+]?\d+)?", score) or math.isinf(_number(score)):
            faults.append(f"{path}:{number}: the score {score!r} is not a number")
            continue
        of_segment = tests[test, condition][segment]
        if target in of_segment:
            faults.append(f"{path}:{number}: repeats the trial at {of_segment[target].origin}")
        else:
            of_segment[target] = _Verdict(decision[0] == "t", _number(score), f"{path}:{number}")
    raise_faults(faults)
    if not tests:
        raise PhonolidError(f"{path}:1: holds no trials")
    return tests


def _fields(line: str) -> re.Match[str] | None:
    """The fields of a trial's line. Ids may hold commas, so those separate only where blanks will not do."""
    line = line.strip()
    if fields := _LINE.fullmatch(" ".join(line.split())):
        return fields

    def match(cells: list[str]) -> re.Match[str] | None:
        return _LINE.fullmatch(" ".join(cell.strip(' "\t') for cell in cells).strip())

    separator = find_separator(line, ";,", match)
    return match(split_line(line, separator)) if separator else None


def _number(text: str) -> float:
    return float(text.replace(",", "."))


def _target_of(label: str, targets: Sequence[str]) -> int:
    """The number of a label's target, or OUT_OF_SET.

    It is found by the label's start, or else by any part of it: `mandarin` is the target of `chinese.mandarin.taiwan`.
    """
    label = folded(_token(label))
    owner = within(label, targets) or next((part for part in label.split(".")[::-1] if part in targets), None)
    return targets.index(owner) if owner else OUT_OF_SET


def _trials(
    name: str, condition: str, verdicts: _Verdicts, rows: dict[str, Row], key: Sequence[Row]
) -> Iterator[Trials]:
    """The trials of one test and condition, for each duration. `rows` has the key's row of each scored segment."""
    targets = sorted({target for of_segment in verdicts.values() for target in of_segment})
    owners = {label: _target_of(label, targets) for label in {row.language for row in key}}
    used = {row.id for row in key if condition == "open" or owners[row.language] != OUT_OF_SET}
    if len(targets) < 2 or set(owners.values()) == {OUT_OF_SET}:
        raise PhonolidError(f"{name} needs two or more targets, and one that the key has. It has {', '.join(targets)}.")
    rows = {segment: row for segment, row in rows.items() if row.id in used}
    missing = used - {row.id for row in rows.values()}
    faults = [f"{name}, {condition} set: has no trial of {row.id} ({row.origin})" for row in key if row.id in missing]
    for segment in rows:
        lacking = [target for target in targets if target not in verdicts[segment]]
        faults += [f"{_first_origin(verdicts[segment])}: {segment} has no trial for {target}" for target in lacking]
    raise_faults(faults)
    table = np.array([[verdicts[segment][target][:2] for target in targets] for segment in rows])
    accepted, ratios = table[:, :, 0] > 0, table[:, :, 1]
    listed = [row.model_copy(update={"path": row.path or row.id}) for row in rows.values()]
    labels, truth = np.array([row.language for row in listed]), np.array([owners[row.language] for row in listed])
    whole = Trials(
        duration="all",
        condition=condition,
        targets=targets,
        ids=np.array(list(rows)),
        labels=labels,
        groups=find_groups(listed),
        truth=truth,
        log_likelihoods=ratios,
        ratios=ratios,
        accepted=accepted,
        choices=forced_choices(ratios),
    )
    for duration, of_duration in by_duration(listed, np.ones(len(listed), bool)).items():
        if (truth[of_duration] != OUT_OF_SET).any():
            yield whole.rows(of_duration, duration)
