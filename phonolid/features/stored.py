"""A frame source as the recipe keeps it in a folder, with the speech detector that its settings chose."""

from pathlib import Path
from typing import NamedTuple

from phonolid.audio.sound import Sound
from phonolid.audio.speech.kinds import AnyDetector
from phonolid.audio.speech.protocol import Detector
from phonolid.core import storage
from phonolid.core.records import Floats
from phonolid.features.kinds import AnyFrameSource
from phonolid.features.protocol import FrameSource


class StoredSource(NamedTuple):
    """A frame source with its speech detector."""

    detector: Detector
    source: FrameSource

    def frames(self, sound: Sound) -> Floats:
        """The source's frames `[frame, value]` for the speech that the detector finds."""
        return self.source.checked_frames(sound, sound.speech(self.detector))

    def save(self, folder: Path) -> None:
        storage.save(self.detector, folder, "detector")
        storage.save(self.source, folder, "source")


def read_source(folder: Path) -> StoredSource:
    """The source and the detector that `StoredSource.save` wrote into this folder."""
    return StoredSource(storage.load(AnyDetector, folder, "detector"), storage.load(AnyFrameSource, folder, "source"))
