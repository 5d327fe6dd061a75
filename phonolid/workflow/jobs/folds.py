"""Makes the fold table that all of an experiment's systems share."""

from collections.abc import Sequence
from itertools import chain, compress
from pathlib import Path
from typing import Literal

from phonolid.core import storage
from phonolid.core.files import write_table
from phonolid.core.records import Record
from phonolid.corpus.fingerprints import Fingerprints
from phonolid.corpus.folds import Folds
from phonolid.corpus.segments import Segment, read_segments
from phonolid.inference.provenance import Amount
from phonolid.workflow.job import Job


class TrainingSummary(Record):
    """What a model records of its training speech."""

    languages: dict[str, Amount]
    fingerprints: Fingerprints


class MakeFolds(Job):
    segments: tuple[Path, ...]
    count: int | Literal["corpora"]
    untrained: tuple[str, ...]

    def run(self, out: Path, threads: int) -> None:
        corpora = list(map(read_segments, self.segments))
        segments = list(chain(*corpora))
        table = Folds.of_corpora(corpora, self.untrained) if self.count == "corpora" else Folds.of(segments, self.count)
        storage.save(table, out, "folds")
        storage.save(_summarise(segments, table), out, "summary")
        rows = (
            (segment.id, table.classes[label], group, "dev" if dev else fold)
            for segment, label, group, fold, dev in zip(
                segments, table.labels, table.groups, table.folds, table.dev, strict=True
            )
        )
        write_table(out / "folds.tsv", ["segment", "class", "group", "fold"], rows)


def read_folds(folder: Path) -> Folds:
    return storage.load(Folds, folder, "folds")


def read_summary(folder: Path) -> TrainingSummary:
    return storage.load(TrainingSummary, folder, "summary")


def _summarise(segments: Sequence[Segment], table: Folds) -> TrainingSummary:
    """The amount of each class, and the fingerprints. `dev` rows count too, since the back end is fitted on them."""
    languages = {
        name: Amount.of(list(compress(segments, (table.labels == label) & (table.roles == "chunk"))))
        for label, name in enumerate(table.classes)
    }
    return TrainingSummary(languages=languages, fingerprints=Fingerprints.of(segments))
