"""Writes an experiment's report."""

from pathlib import Path

from phonolid import storage
from phonolid.model import Model
from phonolid.stages.job import Job
from phonolid.stages.results import ScoredTests
from phonolid.sweeps import Sweep

_TEMPLATE = Path(__file__).parents[1] / "report" / "page.html"


class WriteReport(Job):
    experiment: str
    scored: ScoredTests
    models: dict[str, Path]
    results: Path
    comparisons: Path
    sweeps: dict[str, Sweep]
    configuration: str

    def fingerprint(self) -> str:
        return storage.digest(storage.read_text(_TEMPLATE))

    def run(self, out: Path, threads: int) -> None:
        # Every start of Snakemake imports this module, and matplotlib is slow to import.
        from phonolid.report.page import SystemSection, render

        curves = (sweep for sweep in self.sweeps.values() if any(map(sweep.is_numeric, range(len(sweep.settings)))))
        swept = {name for sweep in curves for name in sweep.variants}
        sections = [
            SystemSection.of(name, Model.load(folder), list(self.scored.trials(name)), name not in swept)
            for name, folder in self.models.items()
        ]
        results, comparisons = map(storage.read_own_table, (self.results, self.comparisons))
        page = render(_TEMPLATE, self.experiment, sections, results, comparisons, self.sweeps, self.configuration)
        out.write_text(page, encoding="utf-8")
