"""What a speech detector and its settings provide."""

from abc import abstractmethod
from functools import cached_property

from phonolid.audio.sound import Sound
from phonolid.core.kinds import Kind
from phonolid.core.records import Mask
from phonolid.core.storage import content_digest


class Detector(Kind):
    """A speech detector, as a model stores it."""

    @abstractmethod
    def detect(self, sound: Sound) -> Mask:
        """A flag for every 10 ms, set where there is speech. `Sound.speech` remembers the result."""

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the detector's fields, under which a sound keeps the speech that it found."""
        return content_digest(self)


class DetectorSettings(Kind):
    """What `speech:` takes."""

    @abstractmethod
    def prepare(self) -> Detector:
        """The detector with these settings."""
