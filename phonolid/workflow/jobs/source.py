"""Prepares a frame source, which for an encoder means fetching and converting it once."""

from pathlib import Path

from phonolid.core.files import digest, file_stamp
from phonolid.features.kinds import AnyFrameSettings
from phonolid.features.stored import StoredSource
from phonolid.workflow.job import Job


class PrepareSource(Job):
    settings: AnyFrameSettings

    def fingerprint(self) -> str:
        return digest("".join(f"{path.name!a} {file_stamp(path)}" for path in self.settings.files()))

    def run(self, out: Path, threads: int) -> None:
        StoredSource(self.settings.speech.prepare(), self.settings.prepare()).save(out)
