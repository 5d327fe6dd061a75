"""Frames from the hidden layers of a neural recogniser, which all of its languages share."""

from typing import Literal

import numpy as np
from pydantic import Field

from phonolid.audio.sound import Sound
from phonolid.core.network import Layer, activations
from phonolid.core.records import Floats, Mask
from phonolid.features.frame_format import FrameFormat
from phonolid.features.mfcc import Mfcc
from phonolid.features.protocol import FrameChoice, FrameSource

_BLOCK_FRAMES = 2000


class BottleneckSettings(FrameChoice):
    """The choice of bottleneck frames, by the name of the neural recogniser that trains them."""

    kind: Literal["bottleneck"] = "bottleneck"
    of: str = Field(description="The neural recogniser.")

    @property
    def trained_by(self) -> str:
        return self.of


class Bottleneck(FrameSource):
    """A network whose input is the MFCC frames at the offsets in `context`, side by side."""

    kind: Literal["bottleneck"] = "bottleneck"
    mfcc: Mfcc
    context: tuple[int, ...]
    layers: tuple[Layer, ...]

    @property
    def frame_format(self) -> FrameFormat:
        return FrameFormat(width=len(self.layers[-1].biases), rate=self.mfcc.frame_format.rate)

    def frames(self, sound: Sound, speech: Mask) -> Floats:
        return self.encode(self.mfcc.frames(sound, speech))

    def encode(self, frames: Floats) -> Floats:
        """The bottleneck frame for each of these MFCC frames."""
        blocks = [self.frame_format.no_frames()]
        for first in range(0, len(frames), _BLOCK_FRAMES):
            centres = np.arange(first, min(first + _BLOCK_FRAMES, len(frames)))
            spliced = frames.take(centres[:, None] + self.context, axis=0, mode="clip")
            blocks.append(activations(self.layers, spliced.reshape(len(centres), -1))[-1])
        return np.vstack(blocks)
