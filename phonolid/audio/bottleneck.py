"""Frames from the hidden layers of a neural recogniser, which all of its languages share."""

from typing import Literal

import numpy as np
from pydantic import Field

from phonolid.audio.layout import Layout
from phonolid.audio.mfcc import Mfcc
from phonolid.audio.sound import Sound
from phonolid.audio.speech import Detector
from phonolid.records import Array, Floats, Record

# 310 ms, as in the long-context recognisers of the thesis. The differences stand for the frames between.
CONTEXT = np.arange(-15, 16, 3)

_BLOCK_FRAMES = 2000


class BottleneckSettings(Record):
    kind: Literal["bottleneck"] = "bottleneck"
    of: str = Field(description="The neural recogniser.")


class Layer(Record):
    weights: Array
    biases: Array

    def apply(self, inputs: Floats) -> Floats:
        outputs = inputs @ self.weights
        outputs += self.biases
        return outputs


class Bottleneck(Record):
    kind: Literal["bottleneck"] = "bottleneck"
    mfcc: Mfcc
    layers: tuple[Layer, ...]

    @property
    def speech(self) -> Detector:
        return self.mfcc.speech

    @property
    def layout(self) -> Layout:
        return Layout(width=len(self.layers[-1].biases), rate=self.mfcc.layout.rate)

    def frames(self, sound: Sound) -> Floats:
        return self.encode(self.mfcc.frames(sound))

    def encode(self, frames: Floats) -> Floats:
        blocks = [self.layout.no_frames()]
        for first in range(0, len(frames), _BLOCK_FRAMES):
            centres = np.arange(first, min(first + _BLOCK_FRAMES, len(frames)))
            spliced = frames.take(centres[:, None] + CONTEXT, axis=0, mode="clip")
            blocks.append(self.activations(spliced.reshape(len(centres), -1))[-1])
        return np.vstack(blocks)

    def activations(self, inputs: Floats) -> list[Floats]:
        """The input, then each layer's output. All are rectified but the last."""
        found = [inputs]
        for layer in self.layers[:-1]:
            found.append(np.maximum(outputs := layer.apply(found[-1]), 0, out=outputs))
        return [*found, self.layers[-1].apply(found[-1])]
