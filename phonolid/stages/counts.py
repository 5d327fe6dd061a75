"""Runs an extractor over one shard of features: a bank's counts, or an embedding's sums."""

from pathlib import Path

from phonolid import storage
from phonolid.stages.features import read_features, read_layout
from phonolid.stages.job import Job
from phonolid.tokenizers.bank import Bank
from phonolid.vectors.pooling import Pooling


class Count(Job):
    bank: Path | None
    features: Path

    def run(self, out: Path, threads: int) -> None:
        statistics = read_extractor(self.bank).apply(read_features(self.features), read_layout(self.features))
        storage.save(statistics, out, "statistics")


def read_bank(folder: Path) -> Bank:
    return storage.load(Bank, folder, "bank")


def read_extractor(bank: Path | None) -> Bank | Pooling:
    """Pooling has nothing to fit, and so no folder."""
    return read_bank(bank) if bank else Pooling()
