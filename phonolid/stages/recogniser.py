"""Trains a recogniser."""

from pathlib import Path

from phonolid import storage
from phonolid.corpus.segments import read_segments
from phonolid.grammars.export import write_symbols
from phonolid.recognisers.kinds import RecogniserSettings
from phonolid.stages.features import read_features
from phonolid.stages.job import Job


class TrainRecogniser(Job):
    name: str
    settings: RecogniserSettings
    segments: tuple[Path, ...]
    features: tuple[Path, ...]

    def run(self, out: Path, threads: int) -> None:
        recogniser = self.settings.fit(read_segments(*self.segments), read_features(*self.features), out, threads)
        storage.save(recogniser.model_copy(update={"name": self.name}), out, "recogniser")
        write_symbols(out / "phones.txt", recogniser.phones)
