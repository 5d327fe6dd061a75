"""Fits a background model to a sample of the training speech: of frames, of durations, or for i-vectors."""

from itertools import compress
from pathlib import Path
from typing import Annotated

from pydantic import Field

from phonolid import storage
from phonolid.corpus.segments import read_segments, training_sample
from phonolid.stages.features import read_features
from phonolid.stages.job import Job
from phonolid.stages.recogniser import RecogniserFile
from phonolid.vectors.durations import DurationSettings
from phonolid.vectors.ivector import IvectorSettings
from phonolid.vectors.supervector import UbmSettings

BackgroundSettings = Annotated[UbmSettings | DurationSettings | IvectorSettings, Field(discriminator="kind")]


class FitUbm(Job):
    settings: BackgroundSettings
    recogniser: RecogniserFile | None
    segments: tuple[Path, ...]
    features: tuple[Path, ...]

    def run(self, out: Path, threads: int) -> None:
        chosen = training_sample(read_segments(*self.segments), self.settings.minutes, seed=0)
        sample = compress(read_features(*self.features), chosen)
        if isinstance(self.settings, DurationSettings):
            assert self.recogniser
            storage.save(self.settings.fit(self.recogniser.load(), sample), out, "extractor")
        else:
            storage.save(self.settings.fit(sample), out, "extractor")
