"""Writes an experiment's error rates by language and dialect."""

from pathlib import Path

from phonolid.core.files import write_table
from phonolid.evaluation.results import LanguageResult, by_language
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.results import ScoredTests


class TabulateLanguages(Job):
    scored: ScoredTests

    def run(self, out: Path, threads: int) -> None:
        rows = (
            [system, test, trials.duration, *result.model_dump().values()]
            for system in self.scored.scores
            for test, trials in self.scored.trials(system)
            if trials.condition == "closed"
            for result in by_language(trials)
        )
        write_table(out, ["system", "test", "duration", *LanguageResult.model_fields], rows)
