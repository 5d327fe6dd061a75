"""Refuses a test that shares a speaker, a call or a recording with anything that is trained on."""

from pathlib import Path

from phonolid.corpus.folds import refuse_overlap
from phonolid.corpus.segments import read_segments
from phonolid.stages.job import Job


class CheckOverlap(Job):
    trained_on: tuple[Path, ...]
    test: Path

    def run(self, out: Path, threads: int) -> None:
        refuse_overlap(read_segments(*self.trained_on), read_segments(self.test), "test")
