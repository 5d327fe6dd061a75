"""Writes the paired tests of systems against their baselines."""

from pathlib import Path

from phonolid.core.files import write_table
from phonolid.evaluation.results import Comparison
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.results import ScoredTests


class Compare(Job):
    scored: ScoredTests
    pairs: tuple[tuple[str, str], ...]

    def run(self, out: Path, threads: int) -> None:
        trials = {system: list(self.scored.trials(system)) for system in {name for pair in self.pairs for name in pair}}
        rows = (
            [system, baseline, test, *Comparison.of(own, other).model_dump().values()]
            for system, baseline in self.pairs
            for (test, own), (_, other) in zip(trials[system], trials[baseline], strict=True)
        )
        write_table(out, ["system", "baseline", "test", *Comparison.model_fields], rows)
