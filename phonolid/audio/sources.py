"""Frame sources: audio in, the frames of its speech out. Settings `prepare` their source, unless it is trained."""

from typing import Annotated

from pydantic import Field

from phonolid.audio.bottleneck import Bottleneck, BottleneckSettings
from phonolid.audio.encoder import Encoder, EncoderSettings
from phonolid.audio.external import External, ExternalSettings
from phonolid.audio.mfcc import Mfcc
from phonolid.audio.pitch import PitchFlux
from phonolid.records import default_kind

_Chosen = Annotated[Mfcc | EncoderSettings | BottleneckSettings | PitchFlux, Field(discriminator="kind")]
FrameSettings = Annotated[_Chosen, default_kind("mfcc")]
EncoderByDefault = Annotated[_Chosen, default_kind("encoder")]
PreparedSettings = Annotated[Mfcc | EncoderSettings | PitchFlux | ExternalSettings, Field(discriminator="kind")]
AnyFrameSettings = Mfcc | EncoderSettings | BottleneckSettings | PitchFlux | ExternalSettings
FrameSource = Annotated[Mfcc | Encoder | Bottleneck | PitchFlux | External, Field(discriminator="kind")]
