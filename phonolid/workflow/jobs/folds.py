"""Makes the fold table that all of an experiment's systems share."""

from collections.abc import Sequence
from itertools import compress
from pathlib import Path

from phonolid.core import storage
from phonolid.core.files import write_table
from phonolid.core.records import Record
from phonolid.core.text import folded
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
    count: int

    def run(self, out: Path, threads: int) -> None:
        segments = read_segments(*self.segments)
        table = Folds.of(segments, self.count)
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
    languages = {}
    for label, name in enumerate(table.classes):
        chunks = list(compress(segments, (table.labels == label) & (table.roles == "chunk")))
        speakers = {folded(chunk.speaker) for chunk in chunks}
        minutes = round(sum(chunk.end - chunk.start for chunk in chunks) / 60, 2)
        languages[name] = Amount(minutes=minutes, speakers=len(speakers) if all(speakers) else None)
    return TrainingSummary(languages=languages, fingerprints=Fingerprints.of(segments))
