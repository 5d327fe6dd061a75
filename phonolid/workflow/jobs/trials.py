"""Writes each system's scores in NIST's trial format."""

from collections import defaultdict
from pathlib import Path

from phonolid.core.files import write_lines
from phonolid.evaluation.nist import GENERAL, trial_lines
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.results import ScoredTests


class WriteTrials(Job):
    scored: ScoredTests

    def run(self, out: Path, threads: int) -> None:
        for system in self.scored.scores:
            by_test = defaultdict(list)
            for name, trials in self.scored.trials(system):
                test, _, task = name.partition(":")
                if trials.duration == "all":
                    by_test[test].append((task or GENERAL, trials))
            for test, parts in by_test.items():
                labels = {label for _, trials in parts for label in trials.labels.tolist()}
                lines = (line for task, trials in parts for line in trial_lines(task, trials, labels))
                write_lines(out / f"{system}.{test}.txt", lines)
