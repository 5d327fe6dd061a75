"""Writes the paired tests of systems against their baselines."""

from pathlib import Path

from phonolid.core.files import write_table
from phonolid.evaluation.results import Comparison
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.results import ScoredTests


class Compare(Job):
    scored: ScoredTests
    # Each is a system and its baseline.
    pairs: tuple[tuple[str, str], ...]

    def run(self, out: Path, threads: int) -> None:
        systems = {name for pair in self.pairs for name in pair}
        by_system = {system: list(self.scored.trials(system)) for system in systems}
        rows = []
        for system, baseline in self.pairs:
            for (test, trials), (_, baseline_trials) in zip(by_system[system], by_system[baseline], strict=True):
                rows.append([system, baseline, test, *Comparison.of(trials, baseline_trials).model_dump().values()])
        write_table(out, ["system", "baseline", "test", *Comparison.model_fields], rows)
