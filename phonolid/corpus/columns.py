"""The columns of a manifest, and those under other names that must not be ignored."""

import difflib
import re
from collections.abc import Sequence

from phonolid.corpus.table import Table

REQUIRED = ("path", "language")
TEXTS = ("speaker", "call", "text", "phones", "gender", "collection")

# If one of these were ignored under another name, results would be wrong with no sign of it.
_OTHER_NAMES = {
    "speaker": "spk spkr spks speakers talker client voice user reader narrator participant subject person author",
    "call": "conversation conv dialog dialogue session meeting",
    "split": "set subset partition portion usage istest istrain traintest",
    "channel": "ch chan chnl side track",
    "start": "begin beg onset offset from tbeg tstart stime t0 xmin",
    "end": "stop finish until to tend etime t1 xmax",
}
KNOWN = {*REQUIRED, *TEXTS, *_OTHER_NAMES, "duration", "id"}

# What may stand around the stem of a name, as in `utt2spk` or `start_time_ms`.
_QUALIFIERS = (
    r"(?:utt2|seg|segment|data)?(.+?)(?:id|idx|name|no|num|number|index|label|time)?(?:s|sec|secs|seconds|ms)?"
)
_HELD_OUT = {"dev", "val", "valid", "validation", "test", "testing", "eval"}
_LEAST_LIKENESS = 0.8


def ignored(columns: Sequence[str]) -> list[str]:
    """The columns that a manifest has no use for."""
    return [column for column in columns if column and column not in KNOWN]


def header_faults(table: Table, labelled: bool = True) -> list[str]:
    """A message for each column that stands twice, or that seems to be a vital one under another name.

    Unless the rows are `labelled`, only those that say where the audio lies are vital.
    """
    faults = [f"the column {name} stands twice" for name in sorted(KNOWN) if table.columns.count(name) > 1]
    missing = [
        name for name in (_OTHER_NAMES if labelled else ("channel", "start", "end")) if name not in table.columns
    ]
    for column in ignored(table.columns):
        meant = [name for name in missing if _is_named_like(column, name)]
        meant += difflib.get_close_matches(column, missing, n=1, cutoff=_LEAST_LIKENESS)
        if "split" in missing and _holds_splits(table, column):
            faults.append(
                f"the column {column!r} holds splits, and would be ignored. Rename it to 'split', "
                "or remove it to use all rows alike"
            )
        elif meant:
            faults.append(
                f"the column {column!r} would be ignored. Rename it to {meant[0]!r} if that is "
                "what it holds, and to something unlike that if not"
            )
    return faults


def _is_named_like(column: str, name: str) -> bool:
    words = re.split(r"[\W_]+", column)
    joined = "".join(words)
    stems = {joined, re.sub(f"^{_QUALIFIERS}$", r"\1", joined)}
    return name in words or bool(stems & {name, *_OTHER_NAMES[name].split()})


def _holds_splits(table: Table, column: str) -> bool:
    place = table.columns.index(column)
    values = {cells[place].lower() for _, cells in table.rows if place < len(cells)}
    return bool(values & {"train", "training"} and values & _HELD_OUT) and len(values) <= len(_HELD_OUT)
