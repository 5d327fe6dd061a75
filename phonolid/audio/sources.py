"""Frame sources: audio in, the frames of its speech out. Settings `prepare` their source."""

from typing import Annotated

from pydantic import Field

from phonolid.audio.encoder import Encoder, EncoderSettings
from phonolid.audio.mfcc import Mfcc
from phonolid.records import default_kind

FrameSettings = Annotated[Mfcc | EncoderSettings, Field(discriminator="kind"), default_kind("mfcc")]
EncoderByDefault = Annotated[Mfcc | EncoderSettings, Field(discriminator="kind"), default_kind("encoder")]
FrameSource = Annotated[Mfcc | Encoder, Field(discriminator="kind")]
