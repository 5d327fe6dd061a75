"""Writes an experiment's table of error rates."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from phonolid import storage
from phonolid.evaluation.decisions import Level, default_level
from phonolid.evaluation.results import Result
from phonolid.evaluation.trials import Task, Trials
from phonolid.records import Record
from phonolid.stages.job import Job
from phonolid.stages.scores import Scores


class ScoredTests(Record):
    # By system, test and corpus.
    scores: dict[str, dict[str, tuple[Path, ...]]]
    targets: tuple[str, ...]
    level: Level | None

    def trials(self, system: str) -> Iterator[tuple[str, Trials]]:
        """Of each test, duration and condition."""
        for test, folders in self.scores[system].items():
            parts: list[Scores] = [storage.load(Scores, folder, "scores") for folder in folders]
            task = Task(parts[0].classes, self.level or default_level(parts[0].classes), self.targets)
            rows = [row for part in parts for row in part.rows]
            yield from ((test, own) for own in task.trials(rows, np.vstack([part.log_likelihoods for part in parts])))


class Summarise(Job):
    scored: ScoredTests

    def run(self, out: Path, threads: int) -> None:
        rows = (
            [system, test, *Result.of(trials).model_dump().values()]
            for system in self.scored.scores
            for test, trials in self.scored.trials(system)
        )
        storage.write_table(out, ["system", "test", *Result.model_fields], rows)
