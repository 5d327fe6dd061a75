"""Prepares a frame source, which for an encoder means fetching and converting it once."""

from pathlib import Path

from phonolid.core.files import stamps_digest
from phonolid.features.kinds import AnyFrameSettings
from phonolid.features.stored import StoredSource
from phonolid.workflow.job import Job


class PrepareSource(Job):
    settings: AnyFrameSettings

    def fingerprint(self) -> str:
        return stamps_digest(self.settings.files())

    def run(self, out: Path, threads: int) -> None:
        StoredSource(self.settings.speech.prepare(), self.settings.prepare()).save(out)
