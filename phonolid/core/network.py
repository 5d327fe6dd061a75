"""The forward pass of a multilayer perceptron, and of a time-delay network."""

from collections.abc import Sequence

import numpy as np

from phonolid.core.records import Array, Floats, Record


class Layer(Record):
    """An affine map, with `weights[input, output]`."""

    weights: Array
    biases: Array

    def apply(self, inputs: Floats) -> Floats:
        """The outputs `[example, output]` for `inputs[example, input]`."""
        outputs = inputs @ self.weights
        outputs += self.biases
        return outputs


def activations(layers: Sequence[Layer], inputs: Floats) -> list[Floats]:
    """The inputs `[example, unit]`, then each layer's outputs. All layers but the last are rectified."""
    by_layer = [inputs]
    for layer in layers[:-1]:
        outputs = layer.apply(by_layer[-1])
        by_layer.append(np.maximum(outputs, 0, out=outputs))
    return [*by_layer, layers[-1].apply(by_layer[-1])]


class TimeDelayNetwork(Record):
    """Layers that each read the frames of the one below at the offsets of their `contexts`, side by side.

    All but the last are rectified. That one's outputs are parted into `subframes` frames for each one that came in.
    """

    layers: tuple[Layer, ...]
    contexts: tuple[tuple[int, ...], ...]
    subframes: int

    def apply(self, frames: Floats) -> Floats:
        """The outputs `[subframe, unit]` for `frames[frame, value]`."""
        for depth, (layer, context) in enumerate(zip(self.layers, self.contexts, strict=True)):
            frames = layer.apply(spliced(np.maximum(frames, 0) if depth else frames, context))
        return frames.reshape(-1, frames.shape[1] // self.subframes)


def spliced(frames: Floats, context: Sequence[int]) -> Floats:
    """Each frame's neighbours at these offsets, side by side. The first and the last frame go on past the ends."""
    if tuple(context) == (0,):
        return frames
    neighbours = frames.take(np.arange(len(frames))[:, None] + context, axis=0, mode="clip")
    return neighbours.reshape(len(frames), len(context) * frames.shape[1])
