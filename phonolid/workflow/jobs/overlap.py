"""Refuses, before any costly work, a test that overlaps the training speech and targets that it lacks."""

from pathlib import Path

from phonolid.corpus.folds import refuse_overlap
from phonolid.corpus.labels import one_spelling
from phonolid.corpus.segments import read_segments
from phonolid.evaluation.trials import Task
from phonolid.inference.levels import Level, default_level
from phonolid.workflow.job import Job


class CheckOverlap(Job):
    training: tuple[Path, ...]
    # What the recognisers learned from.
    transcribed: tuple[Path, ...]
    test: Path
    level: Level | None
    targets: tuple[tuple[str, ...], ...]

    def run(self, out: Path, threads: int) -> None:
        training, test = read_segments(*self.training), read_segments(self.test)
        refuse_overlap([*training, *read_segments(*self.transcribed)], test, "test")
        classes = sorted(set(one_spelling(segment.language for segment in training).values()))
        for chosen in self.targets:
            Task(classes, self.level or default_level(classes), chosen).targets()
