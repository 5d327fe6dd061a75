"""The fold table, which keeps what a classifier is scored on apart from what it learned from."""

import os
from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from phonolid.core.records import Array, Ints, Mask, Record
from phonolid.core.text import folded
from phonolid.corpus.labels import one_spelling, quoted
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment
from phonolid.errors import PhonolidError, raise_faults


def _sources(rows: Sequence[Row]) -> list[list[tuple[str, str]]]:
    files = {path: os.path.realpath(path) for path in {row.path for row in rows}}
    named = (
        (("recording", files[row.path]), ("speaker", folded(row.speaker)), ("call", folded(row.call))) for row in rows
    )
    return [[source for source in sources if source[1]] for sources in named]


def find_groups(rows: Sequence[Row]) -> Ints:
    """A number for each row, shared by all that are linked by a speaker, a call or a recording."""
    first_row: dict[tuple[str, str], int] = {}
    links = [(i, first_row.setdefault(source, i)) for i, sources in enumerate(_sources(rows)) for source in sources]
    graph = coo_matrix((np.ones(len(links)), tuple(np.transpose(links))), (len(rows), len(rows)))
    return connected_components(graph, directed=False)[1]


def overlaps(fitted: Sequence[Row], held_out: Sequence[Row], purpose: str) -> list[str]:
    seen = {source: row for row, sources in zip(fitted, _sources(fitted), strict=True) for source in sources}
    # Of some tests it is known only which collection of calls they were cut from.
    collections = {folded(row.collection): row for row in fitted if row.collection and purpose == "test"}
    faults = [
        f"{row.origin}: is cut from the calls of {row.collection!r}, which are trained on at {other.origin}"
        for row in held_out
        if (other := collections.pop(folded(row.collection), None))
    ]
    for row, sources in zip(held_out, _sources(held_out), strict=True):
        shared = [(source, seen.pop(source)) for source in sources if source in seen]
        if shared:
            (what, name), other = shared[0]
            faults.append(
                f"{row.origin}: the {what} {name!r} is in the {purpose} data, and is trained on at {other.origin}"
            )
    return faults


def refuse_overlap(fitted: Sequence[Row], held_out: Sequence[Row], purpose: str) -> None:
    if faults := overlaps(fitted, held_out, purpose):
        raise_faults(["Results would flatter. Keep each speaker, call and recording on one side only:", *faults])


def assign_folds(labels: Ints, groups: Ints, folds: int) -> Ints:
    """Deal whole groups, largest first, each to the fold that most lacks its classes."""
    _, groups = np.unique(groups, return_inverse=True)
    sizes = coo_matrix((np.ones(len(labels)), (groups, labels))).toarray()
    shares = sizes / np.maximum(sizes.sum(axis=0), 1)
    held = np.zeros((folds, shares.shape[1]))
    fold_of_group = np.empty(len(shares), np.int64)
    for group in np.argsort(-shares.sum(axis=1), kind="stable"):
        fold_of_group[group] = np.argmin(held @ shares[group] + 1e-9 * held.sum(axis=1))
        held[fold_of_group[group]] += shares[group]
    return fold_of_group[groups]


class Folds(Record):
    """One entry for each training or `dev` segment of an experiment."""

    classes: tuple[str, ...]
    labels: Array
    groups: Array
    folds: Array
    roles: Array
    dev: Array
    speakers_known: bool

    @classmethod
    def of(cls, segments: Sequence[Segment], count: int) -> Self:
        spelling = one_spelling(segment.language for segment in segments)
        dev = np.array([segment.split == "dev" for segment in segments])
        classes, labels = np.unique([spelling[segment.language] for segment in segments], return_inverse=True)
        if len(classes) < 2:
            raise PhonolidError(
                f"Training needs speech in two languages or more, but has only {quoted(classes.tolist())}."
            )
        if untrained := set(classes) - set(classes[labels[~dev]]):
            raise PhonolidError(f"There are dev rows but no train rows for {quoted(sorted(map(str, untrained)))}.")
        refuse_overlap([s for s in segments if s.split != "dev"], [s for s in segments if s.split == "dev"], "dev")
        groups = find_groups(segments)
        roles = np.array([segment.role for segment in segments])
        folds = assign_folds(labels, groups, count)
        table = cls(
            classes=classes.tolist(),
            labels=labels,
            groups=groups,
            folds=folds,
            roles=roles,
            dev=dev,
            speakers_known=all(segment.speaker for segment in segments),
        )
        if dev.any():
            table = table.model_copy(update={"dev": table.dev_share()})
        table.rounds(memorises=False)
        return table

    def dev_share(self) -> Mask:
        """The `dev` rows, with one fold's speakers for each class that has none."""
        held = self.dev.copy()
        for label in range(len(self.classes)):
            own = self.labels == label
            if not (own & self.dev).any():
                held |= np.isin(self.groups, self.groups[own & (self.folds == self.folds[own].max())])
        return held

    def rounds(self, memorises: bool) -> list[Mask]:
        """What each round holds out. Parts that can memorise are fitted once, so they allow one round."""
        if memorises or self.dev.any():
            rounds = [self.dev_share()]
        else:
            rounds = [self.folds == fold for fold in np.unique(self.folds)]
        self._require_all_classes(~held for held in rounds)
        return rounds

    def _require_all_classes(self, selections: Iterable[Mask]) -> None:
        every = set(range(len(self.classes)))
        lacking = set().union(*(every - set(self.labels[rows].tolist()) for rows in selections))
        if lacking:
            raise PhonolidError(
                f"Too few speakers of {quoted(self.classes[label] for label in sorted(lacking))}: calibration "
                "needs two or more for each language, who share no call or recording."
            )
