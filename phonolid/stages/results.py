"""Writes an experiment's table of error rates."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from phonolid import storage
from phonolid.evaluation.decisions import Level, default_level
from phonolid.evaluation.results import Result, Task, evaluate
from phonolid.stages.job import Job
from phonolid.stages.scores import Scores


class Summarise(Job):
    # By system, test and corpus.
    scores: dict[str, dict[str, tuple[Path, ...]]]
    targets: tuple[str, ...]
    level: Level | None

    def run(self, out: Path, threads: int) -> None:
        storage.write_table(out, ["system", "test", *Result.model_fields], self._rows())

    def _rows(self) -> Iterator[list[str | float]]:
        for system, tests in self.scores.items():
            for test, folders in tests.items():
                parts: list[Scores] = [storage.load(Scores, folder, "scores") for folder in folders]
                task = Task(parts[0].classes, self.level or default_level(parts[0].classes), self.targets)
                rows = [row for part in parts for row in part.rows]
                for result in evaluate(task, rows, np.vstack([part.log_likelihoods for part in parts])):
                    yield [system, test, *result.model_dump().values()]
