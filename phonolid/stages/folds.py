"""Makes the fold table that all of an experiment's systems share."""

from pathlib import Path

from phonolid import storage
from phonolid.corpus.folds import Folds
from phonolid.corpus.segments import read_segments
from phonolid.stages.job import Job


class MakeFolds(Job):
    segments: tuple[Path, ...]
    count: int

    def run(self, out: Path, threads: int) -> None:
        segments = read_segments(*self.segments)
        table = Folds.of(segments, self.count)
        storage.save(table, out, "folds")
        rows = (
            (segment.id, table.classes[label], group, "dev" if dev else fold)
            for segment, label, group, fold, dev in zip(
                segments, table.labels, table.groups, table.folds, table.dev, strict=True
            )
        )
        storage.write_table(out / "folds.tsv", ["segment", "class", "group", "fold"], rows)


def read_folds(folder: Path) -> Folds:
    return storage.load(Folds, folder, "folds")
