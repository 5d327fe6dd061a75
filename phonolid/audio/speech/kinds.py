"""The kinds of speech detector."""

from typing import Annotated

from phonolid.audio.speech.protocol import Detector, DetectorSettings
from phonolid.core.kinds import Family
from phonolid.core.records import default_kind

DETECTORS = Family(
    {
        "learned": "phonolid.audio.speech.learned",
        "energy": "phonolid.audio.speech.energy",
    }
)

AnyDetector = Annotated[Detector, DETECTORS]
AnyDetectorSettings = Annotated[DetectorSettings, DETECTORS, default_kind("learned")]
