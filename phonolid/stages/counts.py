"""Counts a bank's n-grams in one shard of features."""

from pathlib import Path

from phonolid import storage
from phonolid.stages.features import read_features
from phonolid.stages.job import Job
from phonolid.tokenizers.bank import Bank


class Count(Job):
    bank: Path
    features: Path

    def run(self, out: Path, threads: int) -> None:
        storage.save(read_bank(self.bank).apply(read_features(self.features)), out, "statistics")


def read_bank(folder: Path) -> Bank:
    return storage.load(Bank, folder, "bank")
