"""Runs an extractor over one shard of features: a bank's counts, or the sums behind a vector."""

from pathlib import Path

from phonolid import storage
from phonolid.stages.features import read_features, read_layout
from phonolid.stages.job import Job
from phonolid.systems.extractors import read_extractor


class Count(Job):
    extractor: Path | None
    features: Path

    def run(self, out: Path, threads: int) -> None:
        statistics = read_extractor(self.extractor).apply(read_features(self.features), read_layout(self.features))
        storage.save(statistics, out, "statistics")
