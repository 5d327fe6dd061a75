"""The kinds of frame source."""

from typing import Annotated

from phonolid.core.kinds import Family
from phonolid.core.records import default_kind
from phonolid.features.protocol import FrameChoice, FrameSettings, FrameSource

FRAME_SOURCES = Family(
    {
        "mfcc": "phonolid.features.mfcc",
        "encoder": "phonolid.features.encoder",
        "bottleneck": "phonolid.features.bottleneck",
        "pitch": "phonolid.features.pitch",
        "external": "phonolid.features.external",
    }
)

AnyFrameSource = Annotated[FrameSource, FRAME_SOURCES]
AnyFrameSettings = Annotated[FrameSettings, FRAME_SOURCES]
MfccByDefault = Annotated[FrameChoice, FRAME_SOURCES, default_kind("mfcc")]
EncoderByDefault = Annotated[FrameChoice, FRAME_SOURCES, default_kind("encoder")]
