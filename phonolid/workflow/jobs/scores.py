"""Scores one test corpus with a saved model."""

from pathlib import Path

import numpy as np

from phonolid.core import storage
from phonolid.core.files import write_table
from phonolid.core.records import Array, Record
from phonolid.core.statistics import Statistics, read_shards
from phonolid.corpus.segments import Segment, by_parent, read_segments
from phonolid.inference.model import Model
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.counts import BranchCounts


class Scores(Record):
    """A row of log-likelihoods for each channel of each test row."""

    classes: tuple[str, ...]
    rows: tuple[Segment, ...]
    log_likelihoods: Array


class Score(Job):
    model: Path
    segments: Path
    counts: tuple[BranchCounts, ...]
    overlap_checked: Path

    def run(self, out: Path, threads: int) -> None:
        model = Model.load(self.model)
        wholes = by_parent(read_segments(self.segments))
        owners = np.repeat(np.arange(len(wholes)), [len(pieces) for pieces in wholes])
        scored = model.score(Statistics.stacked(read_shards(branch)).summed(owners) for branch in self.counts)
        rows = tuple(pieces[0] for pieces in wholes)
        storage.save(Scores(classes=model.classes, rows=rows, log_likelihoods=scored.log_likelihoods), out, "scores")
        table = zip(rows, scored.seconds, scored.log_likelihoods, strict=True)
        write_table(
            out / "scores.tsv",
            ["id", "language", "speech_seconds", *model.classes],
            ((row.parent, row.language, seconds, *values) for row, seconds, values in table),
        )
