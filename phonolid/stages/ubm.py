"""Fits a background model to a sample of the training speech."""

from itertools import compress
from pathlib import Path

from phonolid import storage
from phonolid.corpus.segments import read_segments, training_sample
from phonolid.stages.features import read_features
from phonolid.stages.job import Job
from phonolid.vectors.supervector import UbmSettings

_MINUTES = 90


class FitUbm(Job):
    settings: UbmSettings
    segments: tuple[Path, ...]
    features: tuple[Path, ...]

    def run(self, out: Path, threads: int) -> None:
        sample = training_sample(read_segments(*self.segments), _MINUTES, seed=0)
        storage.save(self.settings.fit(compress(read_features(*self.features), sample)), out, "extractor")
