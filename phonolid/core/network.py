"""The forward pass of a multilayer perceptron."""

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
