"""Prepares a frame source, which for an encoder means fetching and converting it once."""

from pathlib import Path

from phonolid import storage
from phonolid.audio.encoder import EncoderSettings
from phonolid.audio.sources import FrameSettings, FrameSource
from phonolid.stages.job import Job, file_stamp


class PrepareSource(Job):
    settings: FrameSettings

    def fingerprint(self) -> str:
        if isinstance(self.settings, EncoderSettings):
            return file_stamp(Path(self.settings.model, "model.safetensors").expanduser())
        return ""

    def run(self, out: Path, threads: int) -> None:
        storage.save(self.settings.prepare(), out, "source")


def read_source(folder: Path) -> FrameSource:
    return storage.load(FrameSource, folder, "source")
