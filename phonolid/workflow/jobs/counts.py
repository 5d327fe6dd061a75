"""Runs an extractor over one shard of features: a bank's counts, or the sums behind a vector."""

from pathlib import Path

from phonolid.core import storage
from phonolid.extractors.kinds import read_extractor
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.features import read_features, read_frame_format

# The outputs for each extractor of a branch, by shard.
BranchCounts = tuple[tuple[Path, ...], ...]


class ExtractStatistics(Job):
    extractor: Path
    features: Path

    def run(self, out: Path, threads: int) -> None:
        statistics = read_extractor(self.extractor).apply(
            read_features(self.features), read_frame_format(self.features)
        )
        storage.save(statistics, out, "statistics")
