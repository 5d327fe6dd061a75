"""Writes the results tables of the three texts again, with our figures beside the published ones."""

from pathlib import Path

from phonolid.core.files import write_lines
from phonolid.report.published import Published
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.results import ScoredTests


class TabulatePapers(Job):
    published: Published
    scored: dict[str, ScoredTests]

    def run(self, out: Path, threads: int) -> None:
        closed_set = {}
        for experiment, scored in self.scored.items():
            for system in scored.scores:
                for _, trials in scored.trials(system):
                    if trials.condition == "closed":
                        closed_set[experiment, trials.duration, system] = trials
        write_lines(out, [self.published.as_markdown(closed_set)])
