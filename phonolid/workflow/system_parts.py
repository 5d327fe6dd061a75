"""What a system of the recipe was made of, and loading that for researchers' own analyses."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from phonolid.core import storage
from phonolid.core.records import Floats, Record
from phonolid.core.statistics import Statistics, read_shards
from phonolid.corpus.segments import Segment, read_segments
from phonolid.errors import OptionError, PhonolidError
from phonolid.extractors.bank import Bank
from phonolid.extractors.kinds import read_extractor
from phonolid.workflow.jobs.classifier import HeldOutScores
from phonolid.workflow.jobs.counts import BranchCounts
from phonolid.workflow.jobs.folds import read_folds

# Stands for all training corpora. No corpus can have this name.
TRAINING = ""
# From exp/EXPERIMENT/SYSTEM/parts to the folder of the run.
ROOT = Path("../../../..")


class BranchParts(Record):
    """The folders of a classifier and of all that it reads. `counts` are by test corpus, or under `TRAINING`."""

    classifier: Path
    recognisers: tuple[Path, ...]
    extractors: tuple[Path, ...]
    counts: dict[str, BranchCounts]


class SystemParts(Record):
    """The folders of a system's parts, from that of the run."""

    folds: Path
    segments: dict[str, tuple[Path, ...]]
    branches: tuple[BranchParts, ...]


class Segments(NamedTuple):
    """For each row of a matrix: the segment's id, its label, its speaker, and its role: chunk, cut or copy."""

    ids: list[str]
    languages: list[str]
    speakers: list[str]
    roles: list[str]

    @classmethod
    def of(cls, segments: Sequence[Segment]) -> Segments:
        return cls(*([getattr(each, name) for each in segments] for name in ("id", "language", "speaker", "role")))


class NgramNames(Sequence[str]):
    """The name of each column of some banks' counts, such as `english/de: ʃ t`. There may be millions."""

    def __init__(self, banks: Sequence[Bank]) -> None:
        self._banks = banks

    @cached_property
    def _starts(self) -> list[int]:
        return np.cumsum([0, *(bank.width for bank in self._banks)]).tolist()

    def __len__(self) -> int:
        return self._starts[-1]

    def __getitem__(self, column: int | slice) -> str | list[str]:  # type: ignore[override]
        if isinstance(column, slice):
            return [str(self[each]) for each in range(len(self))[column]]
        column = range(len(self))[column]
        number = int(np.searchsorted(self._starts, column, "right")) - 1
        tokenizer, phones = self._banks[number].describe(column - self._starts[number])
        return f"{tokenizer}: {' '.join(phones)}"


class Counts(NamedTuple):
    """Expected counts as a sparse `matrix[segment, n-gram]`, with the names of its rows and columns."""

    matrix: csr_matrix
    segments: Segments
    ngrams: Sequence[str]
    seconds: Floats


class Scores(NamedTuple):
    """Raw `scores[segment, stream, class]` of training segments, by classifiers that did not hear their speakers."""

    scores: Floats
    segments: Segments
    streams: list[str]
    classes: tuple[str, ...]
    seconds: Floats


def read_counts(system: Path, corpus: str | None) -> Counts:
    """The counts of all the banks of the system in this folder, side by side."""
    parts, root = _read_parts(system)
    key = TRAINING if corpus is None else corpus
    if key not in parts.segments:
        tests = ", ".join(filter(None, parts.segments)) or "none"
        raise OptionError(f"{corpus!r} is no test corpus of {system}, which has {tests}.")
    shards = {
        extractor: [root / shard for shard in of_extractor]
        for branch in parts.branches
        for extractor, of_extractor in zip(branch.extractors, branch.counts[key], strict=True)
    }
    banks = {folder: bank for folder in shards if isinstance(bank := read_extractor(root / folder), Bank)}
    if not banks:
        raise PhonolidError(f"{system}: counts no n-grams")
    counts = Statistics.stacked(read_shards([shards[folder] for folder in banks]))
    segments = read_segments(*(root / folder for folder in parts.segments[key]))
    return Counts(counts.matrix, Segments.of(segments), NgramNames(list(banks.values())), counts.seconds)


def read_held_out_scores(system: Path) -> Scores:
    """The scores that the back end of the system in this folder was fitted on, and those of the copies."""
    parts, root = _read_parts(system)
    folders = [branch.classifier for branch in parts.branches]
    stored: list[HeldOutScores] = [storage.load(HeldOutScores, root / folder, "scores") for folder in folders]
    rows = np.flatnonzero(np.all([each.scored for each in stored], axis=0))
    segments = read_segments(*(root / folder for folder in parts.segments[TRAINING]))
    return Scores(
        scores=np.hstack([each.scores[rows] for each in stored]),
        segments=Segments.of([segments[row] for row in rows]),
        streams=[
            f"{folder.name}:{stream}"
            for folder, each in zip(folders, stored, strict=True)
            for stream in range(each.scores.shape[1])
        ],
        classes=read_folds(root / parts.folds).classes,
        seconds=stored[0].seconds[rows],
    )


def _read_parts(system: Path) -> tuple[SystemParts, Path]:
    if not (system / "parts").is_dir():
        raise PhonolidError(f"{system}: is not the folder of a finished system, such as exp/toy/topt")
    return storage.load(SystemParts, system / "parts", "parts"), system / "parts" / ROOT
