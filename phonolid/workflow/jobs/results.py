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
    # By system, test and corpus.
    scores: dict[str, dict[str, tuple[Path, ...]]]
    targets: tuple[str, ...]
    level: Level | None
    tasks: dict[str, tuple[str, ...]] = {}

    def trials(self, system: str) -> Iterator[tuple[str, Trials]]:
        """Of each test, duration and condition. A further task is named `TEST:TASK`, and has only its own rows."""
        for test, folders in self.scores[system].items():
            parts: list[Scores] = [storage.load(Scores, folder, "scores") for folder in folders]
            classes, rows = parts[0].classes, [row for part in parts for row in part.rows]
            level, scores = self.level or default_level(classes), np.vstack([part.log_likelihoods for part in parts])
            yield from ((test, own) for own in Task(classes, level, self.targets).trials(rows, scores))
            for name, targets in self.tasks.items():
                task = Task(classes, level, targets)
                inside = (owners := task.owners(rows)) != OUT_OF_SET
                # Segments of one dialect alone cannot show whether dialects are told apart.
                if len(set(owners[inside])) > 1:
                    yield from (
                        (f"{test}:{name}", own) for own in task.trials([*compress(rows, inside)], scores[inside])
                    )


class Summarise(Job):
    scored: ScoredTests

    def run(self, out: Path, threads: int) -> None:
        rows = (
            [system, test, *Result.of(trials).model_dump().values()]
            for system in self.scored.scores
            for test, trials in self.scored.trials(system)
        )
        write_table(out, ["system", "test", *Result.model_fields], rows)
