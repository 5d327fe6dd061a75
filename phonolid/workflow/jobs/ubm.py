"""Fits an extractor other than a bank: a background model of frames or durations, i-vectors, or pooling."""

from pathlib import Path

from phonolid.workflow.jobs.extractor import FitExtractor


class FitUbm(FitExtractor):
    def run(self, out: Path, threads: int) -> None:
        self.fit_and_save(out)
