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
# The rate rises so many times as fast as it then falls to 0.
_WARM_UP_SPEED = 10
# Adam's 1 - beta for each of its two moments, and its epsilon.
_MEAN_RATE, _SQUARE_RATE, _EPSILON = 0.1, 0.01, 1e-8


def initial_layers(sizes: Sequence[int], random: np.random.Generator) -> list[Layer]:
    """Layers with random weights and biases of 0. `sizes` has the width of the input, then that of each layer."""
    return [
        Layer(
            weights=random.normal(0, inputs**-0.5, (inputs, outputs)).astype(np.float32),
            biases=np.zeros(outputs, np.float32),
        )
        for inputs, outputs in pairwise(sizes)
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
    layer_gradients = []
    for depth in reversed(range(len(layers))):
        layer_gradients.append(Layer(weights=outputs[depth].T @ errors, biases=errors.sum(axis=0)))
        if depth:
            errors = errors @ layers[depth].weights.T
        if 0 < depth < len(hidden):
            errors *= outputs[depth] > 0
    return float(loss), layer_gradients[::-1]


def learning_rate(peak: float, step: int, steps: int) -> float:
    """The rate at a step, counted from 0. It rises quickly to near its `peak`, and then falls to 0."""
    return peak * min(_WARM_UP_SPEED * (step + 1) / steps, 1 - step / steps)


class Adam:
    """The Adam optimiser, with weight decay. It changes the layers' arrays in place."""

    def __init__(self, layers: Sequence[Layer]) -> None:
        self._values = _flat(layers)
        self._moments = [np.zeros((2, len(values)), np.float32) for values in self._values]

    def step(self, layer_gradients: Sequence[Layer], rate: float) -> None:
        """Update the layers by their gradients, at this learning rate.

        The rate must rise from near 0, which stands in for correcting the moments' bias.
        """
        for values, gradient, (means, squares) in zip(self._values, _flat(layer_gradients), self._moments, strict=True):
            _update(values, gradient, means, squares, np.float32(rate))


def _flat(layers: Sequence[Layer]) -> list[Floats]:
    return [array.reshape(-1) for layer in layers for array in (layer.weights, layer.biases)]


@kernel
def _update(values: Floats, value_gradients: Floats, means: Floats, squares: Floats, rate: np.float32) -> None:
    # The moments of a dead unit would otherwise decay into denormal numbers.
    tiny = np.float32(1e-15)
    for i in range(len(values)):
        gradient = value_gradients[i] + tiny
        means[i] += np.float32(_MEAN_RATE) * (gradient - means[i])
        squares[i] += np.float32(_SQUARE_RATE) * (gradient * gradient - squares[i])
        values[i] -= rate * (
            means[i] / (np.sqrt(squares[i]) + np.float32(_EPSILON)) + np.float32(_WEIGHT_DECAY) * values[i]
        )
