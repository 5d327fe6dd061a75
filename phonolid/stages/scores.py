"""Scores one test corpus with a saved model."""

from pathlib import Path

import numpy as np

from phonolid import storage
from phonolid.corpus.segments import Segment, by_parent, read_segments
from phonolid.model import Model
from phonolid.records import Array, Record
from phonolid.stages.job import Job
from phonolid.vectors.statistics import Statistics, read_shards


class Scores(Record):
    """A row of log-likelihoods for each channel of each test row."""

    classes: tuple[str, ...]
    rows: tuple[Segment, ...]
    log_likelihoods: Array


class Score(Job):
    model: Path
    segments: Path
    # By branch, extractor and shard.
    counts: tuple[tuple[tuple[Path, ...], ...], ...]
    overlap_checked: Path

    def run(self, out: Path, threads: int) -> None:
        model, wholes = Model.load(self.model), by_parent(read_segments(self.segments))
        owners = np.repeat(np.arange(len(wholes)), [len(pieces) for pieces in wholes])
        scored = model.score(Statistics.stacked(read_shards(branch)).summed(owners) for branch in self.counts)
        rows = tuple(pieces[0] for pieces in wholes)
        storage.save(Scores(classes=model.classes, rows=rows, log_likelihoods=scored.log_likelihoods), out, "scores")
        table = zip(rows, scored.seconds, scored.log_likelihoods, strict=True)
        storage.write_table(
            out / "scores.tsv",
            ["id", "language", "speech_seconds", *model.classes],
            ((row.parent, row.language, seconds, *values) for row, seconds, values in table),
        )
