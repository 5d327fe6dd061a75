"""Prepares a frame source, which for an encoder means fetching and converting it once."""

from pathlib import Path

from phonolid import storage
from phonolid.audio.encoder import EncoderSettings
from phonolid.audio.external import ExternalSettings
from phonolid.audio.sources import FrameSource, PreparedSettings
from phonolid.stages.job import Job, file_stamp


class PrepareSource(Job):
    settings: PreparedSettings

    def fingerprint(self) -> str:
        if isinstance(self.settings, EncoderSettings):
            return file_stamp(Path(self.settings.model, "model.safetensors").expanduser())
        if isinstance(self.settings, ExternalSettings):
            return storage.digest("".join(f"{path.name!a} {file_stamp(path)}" for path in self.settings.files()))
        return ""

    def run(self, out: Path, threads: int) -> None:
        storage.save(self.settings.prepare(), out, "source")


def read_source(folder: Path) -> FrameSource:
    return storage.load(FrameSource, folder, "source")
