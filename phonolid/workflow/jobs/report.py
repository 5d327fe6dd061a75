"""Writes an experiment's report."""

from pathlib import Path
from typing import TYPE_CHECKING

from phonolid.config.sweeps import Sweep
from phonolid.core.files import digest, read_text, read_written_table
from phonolid.core.records import Record
from phonolid.inference.model import Model
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.results import ScoredTests

if TYPE_CHECKING:
    from phonolid.report.contents import Contents

_TEMPLATE = Path(__file__).parents[2] / "report" / "page.html"


class Findings(Record):
    """What a report is made from."""

    scored: ScoredTests
    models: dict[str, Path]
    results: Path
    comparisons: Path
    sweeps: dict[str, Sweep]

    def contents(self) -> Contents:
        # Every start of Snakemake imports this module, and matplotlib is slow to import.
        from phonolid.report.contents import Contents, SystemSection

        swept: set[str] = set()
        for sweep in self.sweeps.values():
            if any(sweep.is_numeric(setting) for setting in range(len(sweep.settings))):
                swept.update(sweep.variants)
        sections = [
            SystemSection.of(name, Model.load(folder), list(self.scored.trials(name)), name not in swept)
            for name, folder in self.models.items()
        ]
        results, comparisons = map(read_written_table, (self.results, self.comparisons))
        return Contents.of(sections, results, comparisons, self.sweeps)


class WriteReport(Job):
    experiment: str
    findings: Findings
    configuration: str

    def fingerprint(self) -> str:
        return digest(read_text(_TEMPLATE))

    def run(self, out: Path, threads: int) -> None:
        out.write_text(self.findings.contents().as_html(_TEMPLATE, self.experiment, self.configuration), "utf-8")
