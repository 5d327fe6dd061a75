"""Trains a recogniser."""

from pathlib import Path

from phonolid import storage
from phonolid.corpus.segments import read_segments
from phonolid.recognisers.gmm_training import GmmTraining
from phonolid.stages.features import read_features
from phonolid.stages.job import Job


class TrainRecogniser(Job):
    settings: GmmTraining
    segments: Path
    features: tuple[Path, ...]

    def run(self, out: Path, threads: int) -> None:
        recogniser = self.settings.fit(read_segments(self.segments), list(read_features(*self.features)), out, threads)
        storage.save(recogniser, out, "recogniser")
