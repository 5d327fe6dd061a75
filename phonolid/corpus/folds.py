"""The fold table, which keeps what a classifier is scored on apart from what it learned from."""

import os
from collections.abc import Iterable, Sequence
from itertools import chain, combinations, compress
from typing import Self

import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from phonolid.core.records import Array, Ints, Mask, Record
from phonolid.core.text import folded
from phonolid.corpus.labels import one_spelling, quoted, within
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment
from phonolid.errors import PhonolidError, raise_faults

# Of folds that lack a group's classes equally, the emptiest takes it.
_TIE_BREAK = 1e-9


def _sources(rows: Sequence[Row]) -> list[list[tuple[str, str]]]:
    """Each row's recording, speaker and call, where known, as pairs of what it is and its name."""
    files = {path: os.path.realpath(path) for path in {row.path for row in rows}}
    sources = []
    for row in rows:
        names = {"recording": files[row.path], "speaker": folded(row.speaker), "call": folded(row.call)}
        sources.append([(what, name) for what, name in names.items() if name])
    return sources


def find_groups(rows: Sequence[Row]) -> Ints:
    """A number for each row, shared by all that are linked by a speaker, a call or a recording."""
    first_row: dict[tuple[str, str], int] = {}
    links = []
    for number, sources in enumerate(_sources(rows)):
        links += [(number, first_row.setdefault(source, number)) for source in sources]
    graph = coo_matrix((np.ones(len(links)), tuple(np.transpose(links))), (len(rows), len(rows)))
    return connected_components(graph, directed=False)[1]


def overlaps(fitted: Sequence[Row], held_out: Sequence[Row], purpose: str) -> list[str]:
    """A message for each recording, speaker, call or collection that held-out rows share with fitted ones.

    `purpose` names the held-out rows, as "dev" or "test" does. Collections count only for a test.
    """
    seen = {source: row for row, sources in zip(fitted, _sources(fitted), strict=True) for source in sources}
    # Of some tests it is known only which collection of calls they were cut from.
    collections = {folded(row.collection): row for row in fitted if row.collection and purpose == "test"}
    faults = []
    for row in held_out:
        if other := collections.pop(folded(row.collection), None):
            faults.append(
                f"{row.origin}: is cut from the calls of {row.collection!r}, which are trained on at {other.origin}"
            )
    for row, sources in zip(held_out, _sources(held_out), strict=True):
        shared = [(source, seen.pop(source)) for source in sources if source in seen]
        if shared:
            (what, name), other = shared[0]
            faults.append(
                f"{row.origin}: the {what} {name!r} is in the {purpose} data, and is trained on at {other.origin}"
            )
    return faults


def refuse_overlap(fitted: Sequence[Row], held_out: Sequence[Row], purpose: str) -> None:
    """Raise a PhonolidError that lists the `overlaps`, if there are any."""
    if faults := overlaps(fitted, held_out, purpose):
        raise_faults(["Results would flatter. Keep each speaker, call and recording on one side only:", *faults])


def assign_folds(labels: Ints, groups: Ints, folds: int) -> Ints:
    """The fold of each segment. Whole groups are dealt, largest first, each to the fold that most lacks its classes."""
    _, groups = np.unique(groups, return_inverse=True)
    sizes = coo_matrix((np.ones(len(labels)), (groups, labels))).toarray()
    shares = sizes / np.maximum(sizes.sum(axis=0), 1)
    fold_shares = np.zeros((folds, shares.shape[1]))
    fold_of_group = np.empty(len(shares), np.int64)
    for group in np.argsort(-shares.sum(axis=1), kind="stable"):
        fold_of_group[group] = np.argmin(fold_shares @ shares[group] + _TIE_BREAK * fold_shares.sum(axis=1))
        fold_shares[fold_of_group[group]] += shares[group]
    return fold_of_group[groups]


class Folds(Record):
    """The fold table. Its arrays have an entry for each training or `dev` segment of an experiment.

    `labels` are numbers of `classes`, `groups` are those of `find_groups`, and `dev` flags the segments of `dev_share`
    if there are `dev` rows. With `by_corpus` each fold is a corpus, and a round need not have every class.
    """

    classes: tuple[str, ...]
    labels: Array
    groups: Array
    folds: Array
    roles: Array
    dev: Array
    speakers_known: bool
    by_corpus: bool = False

    @classmethod
    def of(cls, segments: Sequence[Segment], count: int) -> Self:
        """The table with `count` folds. Raises PhonolidError if the segments cannot both train and calibrate."""
        table = cls._in_one_fold(segments, ())
        dev = np.array([segment.split == "dev" for segment in segments])
        if untrained := set(table.labels.tolist()) - set(table.labels[~dev].tolist()):
            names = quoted(table.classes[label] for label in sorted(untrained))
            raise PhonolidError(f"There are dev rows but no train rows for {names}.")
        refuse_overlap(list(compress(segments, ~dev)), list(compress(segments, dev)), "dev")
        table = table.replaced(folds=assign_folds(table.labels, table.groups, count), dev=dev)
        if dev.any():
            table = table.replaced(dev=table.dev_share())
        # This raises now if some round would lack a class.
        table.rounds(memorises=False)
        return table

    @classmethod
    def of_corpora(cls, corpora: Sequence[Sequence[Segment]], untrained: Sequence[str]) -> Self:
        """The table with a fold for each corpus, its `dev` rows and all. `untrained` are further classes."""
        for earlier, later in combinations(corpora, 2):
            refuse_overlap(earlier, later, "held-out")
        table = cls._in_one_fold(list(chain(*corpora)), untrained)
        return table.replaced(folds=np.repeat(np.arange(len(corpora)), list(map(len, corpora))), by_corpus=True)

    @classmethod
    def _in_one_fold(cls, segments: Sequence[Segment], untrained: Sequence[str]) -> Self:
        spelling = one_spelling(segment.language for segment in segments)
        spoken = sorted(set(spelling.values()))
        if len(spoken) < 2:
            raise PhonolidError(f"Training needs speech in two languages or more, but has only {quoted(spoken)}.")
        unspoken = {name for name in untrained if not any(within(label, [name]) for label in spoken)}
        classes = sorted({*spoken, *unspoken})
        numbers = {label: number for number, label in enumerate(classes)}
        return cls(
            classes=tuple(classes),
            labels=np.array([numbers[spelling[segment.language]] for segment in segments]),
            groups=find_groups(segments),
            folds=np.zeros(len(segments), np.int64),
            roles=np.array([segment.role for segment in segments]),
            dev=np.zeros(len(segments), bool),
            speakers_known=all(segment.speaker for segment in segments),
        )

    def unlearned(self) -> Mask:
        """A mask of the segments whose class no other corpus has. It is empty unless the folds are corpora."""
        corpora = np.array([len(np.unique(self.folds[self.labels == label])) for label in range(len(self.classes))])
        return (corpora[self.labels] < 2) & self.by_corpus

    def dev_share(self) -> Mask:
        """A mask of the `dev` segments, and of one fold's speakers for each class that has none."""
        held_out = self.dev.copy()
        for label in range(len(self.classes)):
            of_class = self.labels == label
            if not (of_class & self.dev).any():
                in_last_fold = self.folds == self.folds[of_class].max()
                held_out |= np.isin(self.groups, self.groups[of_class & in_last_fold])
        return held_out

    def rounds(self, memorises: bool) -> list[Mask]:
        """A mask of what each round holds out. Parts that can memorise are fitted once, so they allow one round."""
        if memorises or self.dev.any():
            rounds = [self.dev_share()]
        else:
            rounds = [self.folds == fold for fold in np.unique(self.folds)]
        if not self.by_corpus:
            self._require_all_classes(~held_out for held_out in rounds)
        return rounds

    def _require_all_classes(self, selections: Iterable[Mask]) -> None:
        every = set(range(len(self.classes)))
        lacking = set().union(*(every - set(self.labels[rows].tolist()) for rows in selections))
        if lacking:
            raise PhonolidError(
                f"Too few speakers of {quoted(self.classes[label] for label in sorted(lacking))}: calibration "
                "needs two or more for each language, who share no call or recording."
            )
