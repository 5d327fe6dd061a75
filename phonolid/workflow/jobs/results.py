"""Writes an experiment's table of error rates."""

from collections.abc import Iterator
from itertools import compress
from pathlib import Path

import numpy as np

from phonolid.core import storage
from phonolid.core.files import write_table
from phonolid.core.records import Record
from phonolid.evaluation.metrics import OUT_OF_SET
from phonolid.evaluation.results import Result
from phonolid.evaluation.trials import Task, Trials
from phonolid.inference.levels import Level, default_level
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.scores import Scores


class ScoredTests(Record):
    """The folders of an experiment's scores, and the tasks to measure them on."""

    # By system, test and corpus.
    scores: dict[str, dict[str, tuple[Path, ...]]]
    targets: tuple[str, ...]
    level: Level | None
    tasks: dict[str, tuple[str, ...]] = {}

    def trials(self, system: str) -> Iterator[tuple[str, Trials]]:
        """A system's trials for each test, duration and condition, with the name of the test.

        A further task is named `TEST:TASK`, and has only the rows of its targets.
        """
        for test, folders in self.scores[system].items():
            parts: list[Scores] = [storage.load(Scores, folder, "scores") for folder in folders]
            classes = parts[0].classes
            level = self.level or default_level(classes)
            rows = [row for part in parts for row in part.rows]
            scores = np.vstack([part.log_likelihoods for part in parts])
            for trials in Task(classes, level, self.targets).trials(rows, scores):
                yield test, trials
            for name, targets in self.tasks.items():
                task = Task(classes, level, targets)
                owners = task.owners(rows)
                in_set = owners != OUT_OF_SET
                # Segments of one dialect alone cannot show whether dialects are told apart.
                if len(set(owners[in_set])) > 1:
                    for trials in task.trials(list(compress(rows, in_set)), scores[in_set]):
                        yield f"{test}:{name}", trials


class TabulateResults(Job):
    scored: ScoredTests

    def run(self, out: Path, threads: int) -> None:
        rows = (
            [system, test, *Result.of(trials).model_dump().values()]
            for system in self.scored.scores
            for test, trials in self.scored.trials(system)
        )
        write_table(out, ["system", "test", *Result.model_fields], rows)
