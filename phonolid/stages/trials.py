"""Writes each system's scores in NIST's trial format."""

from collections import defaultdict
from pathlib import Path

from phonolid import storage
from phonolid.evaluation.nist import GENERAL, trial_lines
from phonolid.stages.job import Job
from phonolid.stages.results import ScoredTests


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
                storage.write_lines(out / f"{system}.{test}.txt", lines)
