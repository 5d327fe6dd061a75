"""Gradient descent for a network whose softmax runs over the states of one language at a time."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import softmax

from phonolid.core.kernels import kernel
from phonolid.core.network import Layer, activations
from phonolid.core.records import Floats, Ints, Mask

# Smaller posteriors would only make denormal numbers.
_LEAST_POSTERIOR = 1e-8
_WEIGHT_DECAY = 0.05


def initial_layers(sizes: Sequence[int], random: np.random.Generator) -> list[Layer]:
    return [
        Layer(weights=random.normal(0, i**-0.5, (i, o)).astype(np.float32), biases=np.zeros(o, np.float32))
        for i, o in pairwise(sizes)
    ]


def gradients(layers: Sequence[Layer], inputs: Floats, states: Ints, competing: Mask) -> tuple[float, list[Layer]]:
    """The mean cross-entropy, and its gradient in each layer. The last two layers are not rectified.

    Each frame's softmax runs over the states that `competing[frame, state]` marks.
    """
    *hidden, output = layers
    outputs = activations(hidden, inputs)
    errors = softmax(np.where(competing, output.apply(outputs[-1]), -np.inf), axis=1)
    errors[errors < _LEAST_POSTERIOR] = 0
    truth = np.arange(len(states)), states
    loss = -np.log(errors[truth] + _LEAST_POSTERIOR).mean()
    errors[truth] -= 1
    errors /= len(states)
    slopes = []
    for depth in reversed(range(len(layers))):
        slopes.append(Layer(weights=outputs[depth].T @ errors, biases=errors.sum(axis=0)))
        if depth:
            errors = errors @ layers[depth].weights.T
        if 0 < depth < len(hidden):
            errors *= outputs[depth] > 0
    return float(loss), slopes[::-1]


class Adam:
    """Changes the layers' arrays in place."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._values = _flat(layers)
        self._moments = [np.zeros((2, len(values)), np.float32) for values in self._values]

    def step(self, slopes: Sequence[Layer], rate: float) -> None:
        """The rate must rise from near 0, which stands in for correcting the moments' bias."""
        for values, slope, (means, squares) in zip(self._values, _flat(slopes), self._moments, strict=True):
            _update(values, slope, means, squares, np.float32(rate))


def _flat(layers: Sequence[Layer]) -> list[Floats]:
    return [array.reshape(-1) for layer in layers for array in (layer.weights, layer.biases)]


@kernel
def _update(values: Floats, slopes: Floats, means: Floats, squares: Floats, rate: np.float32) -> None:
    # The moments of a dead unit would otherwise decay into denormal numbers.
    tiny = np.float32(1e-15)
    for i in range(len(values)):
        slope = slopes[i] + tiny
        means[i] += np.float32(0.1) * (slope - means[i])
        squares[i] += np.float32(0.01) * (slope * slope - squares[i])
        values[i] -= rate * (
            means[i] / (np.sqrt(squares[i]) + np.float32(1e-8)) + np.float32(_WEIGHT_DECAY) * values[i]
        )
