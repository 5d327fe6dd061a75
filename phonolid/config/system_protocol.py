"""What the settings of a system provide."""

from abc import abstractmethod
from dataclasses import dataclass

from pydantic import Field

from phonolid.backends.logistic import LinearSettings, LogisticSettings
from phonolid.backends.training import AnyBackendSettings
from phonolid.classifiers.protocol import ClassifierSettings
from phonolid.core.kinds import Kind
from phonolid.core.records import Names
from phonolid.extractors.protocol import ExtractorSettings
from phonolid.features.kinds import MfccByDefault
from phonolid.features.mfcc import MfccSettings
from phonolid.features.protocol import FrameChoice


@dataclass(frozen=True)
class SystemNeeds:
    """What a system is made of: an extractor and a classifier, or else other `systems`."""

    extractor: ExtractorSettings | None = None
    classifier: ClassifierSettings | None = None
    # The extractor runs on these frames, or with None on each of the recognisers, which default to the experiment's.
    frames: FrameChoice | None = None
    recognisers: tuple[str, ...] = ()
    # Another extractor on the same frames, whose statistics stand beside the first one's.
    second_extractor: ExtractorSettings | None = None
    # Whether one classifier reads all the extractors, where each would have its own.
    one_classifier: bool = False
    systems: tuple[str, ...] = ()
    # Whether its back end reads the back ends of those systems, and not their classifiers.
    member_backends: bool = False
    # The top posterior at which the first of those systems answers by itself.
    shortcut: float | None = None

    @property
    def uses_recognisers(self) -> bool:
        return bool(self.extractor and not self.frames)


class SystemSettings(Kind):
    """What an entry under `systems:` takes."""

    backend: AnyBackendSettings = Field(default=LogisticSettings(), description="The back end.")

    @abstractmethod
    def needs(self) -> SystemNeeds:
        """What the system is made of."""

    def fits_without_some_classes(self) -> bool:
        """Whether its own classifier and back end can be fitted where some classes have no rows."""
        classifier = self.needs().classifier
        return isinstance(self.backend, LinearSettings) and (not classifier or classifier.bears_missing_classes)


class OnRecognisers(SystemSettings):
    """A system whose extractors run on the output of recognisers."""

    recognisers: Names = Field(default=(), description="Default: the experiment's.")


class OnFrames(SystemSettings):
    """A system whose extractor runs on the frames of one source."""

    frames: MfccByDefault = Field(default=MfccSettings(), description="The frame source.")
