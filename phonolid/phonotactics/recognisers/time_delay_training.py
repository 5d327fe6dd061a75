"""Gradient descent for a time-delay network that scores the states of phones, on whole utterances."""

import logging
import math
from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from phonolid.core.network import Layer, TimeDelayNetwork, spliced
from phonolid.core.parallel import in_threads
from phonolid.core.records import Floats, Ints
from phonolid.core.topology import STATES
from phonolid.phonotactics.recognisers.backpropagation import Adam, initial_layers, learning_rate
from phonolid.phonotactics.recognisers.flat_start import GaussianAligner
from phonolid.phonotactics.recognisers.mutual_information import mmi_gradient

log = logging.getLogger(__name__)

# Inputs have unit variance, and are kept in a byte each.
INPUT_STEP = np.float32(1 / 24)
ACOUSTIC_SCALE = 0.5

_CONTEXTS = ((0,), (-1, 0, 1), (-2, 0, 2))
_PEAK_RATE = 3e-3
_UTTERANCES_A_STEP = 4
# For this share of the training the alignments are the Gaussians'. Then they are the network's own, and MMI begins.
_GUIDED_SHARE = 0.25
_MMI_WEIGHT = 3
_FRAMES_FOR_GAUSSIANS = 300_000
_PRIOR_RATE, _LEAST_PRIOR, _LEAST_POSTERIOR = 0.01, 1e-5, 1e-12
_DROPOUT = 0.15
# Masks are drawn once, and each utterance takes a run of them.
_SPARE_MASK_FRAMES = 4096


class Example(NamedTuple):
    """An utterance's `inputs[frame, value]` in units of `INPUT_STEP`, and its phones, with 0 wherever it may pause."""

    inputs: Ints
    transcript: Ints


class Trainer:
    """A `network` and an `output` layer, whose columns run over states and then over phones."""

    def __init__(self, inputs: int, width: int, bottleneck: int, subframes: int, phones: int, seed: int) -> None:
        self._random, self._phones, self._width = np.random.default_rng(seed), phones, width
        sizes = zip((inputs, width, width), _CONTEXTS, (width, width, subframes * bottleneck), strict=True)
        layers = [initial_layers([len(context) * below, above], self._random)[0] for below, context, above in sizes]
        self.network = TimeDelayNetwork(layers=tuple(layers), contexts=_CONTEXTS, subframes=subframes)
        # All states begin alike, so that the first alignments are even.
        states = STATES * phones
        self.output = Layer(weights=np.zeros((bottleneck, states), np.float32), biases=np.zeros(states, np.float32))
        self._occupancies = np.ones((STATES, phones), np.float32)

    @property
    def log_priors(self) -> Floats:
        """`[state, phone]`, in the latest alignments. A posterior over its prior stands for a likelihood."""
        return np.log(self._occupancies / self._occupancies.sum() + _LEAST_PRIOR)

    def train(self, examples: Sequence[Example], epochs: int, threads: int) -> None:
        """Change the layers in place. The result does not depend on the number of threads."""
        aligner, optimiser = self._aligner(examples), Adam([*self.network.layers, self.output])
        steps = math.ceil(len(examples) / _UTTERANCES_A_STEP)
        longest = max(len(example.inputs) for example in examples)
        kept = self._random.random((longest + _SPARE_MASK_FRAMES, self._width)) >= _DROPOUT
        masks = kept / np.float32(1 - _DROPOUT)
        for epoch in range(epochs):
            losses: list[float] = []
            for step, numbers in enumerate(np.array_split(self._random.permutation(len(examples)), steps)):
                guide = aligner if epoch + step / steps < _GUIDED_SHARE * epochs else None
                firsts = self._random.integers(_SPARE_MASK_FRAMES, size=(len(numbers), 2))
                tasks = [
                    (examples[number], [masks[first:] for first in pair], guide)
                    for number, pair in zip(numbers, firsts, strict=True)
                ]
                results = in_threads(lambda task: self.gradients(*task), tasks, threads)
                of_batch, gradients, occupancies = zip(*results, strict=True)
                losses += of_batch
                self._occupancies += _PRIOR_RATE * (sum(occupancies) - self._occupancies)
                rate = learning_rate(_PEAK_RATE, epoch * steps + step, epochs * steps)
                optimiser.step(reduce(_added, gradients), rate)
            log.info("epoch %d: cross-entropy %.3f, %d not aligned", epoch + 1, np.mean(losses), losses.count(0))

    def gradients(
        self, example: Example, masks: Sequence[Floats], guide: GaussianAligner | None
    ) -> tuple[float, list[Layer], Floats]:
        """The mean cross-entropy, the gradient in each layer, and the states' occupancies.

        `masks` are the factors of dropout for the hidden layers.
        """
        layers, frames = self.network.layers, example.inputs * INPUT_STEP
        inputs, slopes = [], []
        for depth, (layer, context) in enumerate(zip(layers, self.network.contexts, strict=True)):
            if depth:
                slopes.append((frames > 0) * masks[depth - 1][: len(frames)])
                frames *= slopes[-1]
            inputs.append(spliced(frames, context))
            frames = layer.apply(inputs[-1])
        subframes = frames.reshape(-1, len(self.output.weights))
        scores = self.output.apply(subframes).reshape(-1, STATES, self._phones)
        loss, errors, occupancies = self._errors(scores, example, guide)
        errors = errors.reshape(len(subframes), -1)
        gradients = [Layer(weights=subframes.T @ errors, biases=errors.sum(axis=0))]
        errors = (errors @ self.output.weights.T).reshape(frames.shape)
        for depth in reversed(range(len(layers))):
            gradients.append(Layer(weights=inputs[depth].T @ errors, biases=errors.sum(axis=0)))
            if depth:
                errors = _unspliced(errors @ layers[depth].weights.T, self.network.contexts[depth]) * slopes[depth - 1]
        return loss, gradients[::-1], occupancies

    def _errors(self, scores: Floats, example: Example, guide: GaussianAligner | None) -> tuple[float, Floats, Floats]:
        """The mean cross-entropy, the gradient in `scores[subframe, state, phone]`, and the states' occupancies."""
        errors = softmax(scores, axis=(1, 2))
        of_mmi: Floats
        if guide:
            wanted, of_mmi = guide.posteriors(example.inputs * INPUT_STEP, example.transcript), np.zeros(1, np.float32)
        else:
            wanted, of_mmi = mmi_gradient(ACOUSTIC_SCALE * (scores - self.log_priors), example.transcript)
        occupancies = wanted.sum(axis=0)
        if not occupancies.any():
            return 0, wanted, occupancies
        # Smaller posteriors would only make denormal numbers.
        np.maximum(errors, _LEAST_POSTERIOR, out=errors)
        loss = -np.log(np.einsum("tsp,tsp->t", errors, wanted) + _LEAST_POSTERIOR).mean()
        errors -= wanted
        errors += _MMI_WEIGHT * of_mmi
        return float(loss), errors, occupancies

    def _aligner(self, examples: Sequence[Example]) -> GaussianAligner:
        stride = math.ceil(sum(len(example.inputs) for example in examples) / _FRAMES_FOR_GAUSSIANS)
        sample = [(example.inputs * INPUT_STEP, example.transcript) for example in examples[::stride]]
        return GaussianAligner.fit(sample, self._phones, self.network.subframes)


def _added(total: list[Layer], more: Sequence[Layer]) -> list[Layer]:
    for layer, other in zip(total, more, strict=True):
        np.add(layer.weights, other.weights, out=layer.weights)
        np.add(layer.biases, other.biases, out=layer.biases)
    return total


def _unspliced(errors: Floats, context: Sequence[int]) -> Floats:
    """The gradient in the frames, from that in what `spliced` made of them."""
    reach = max(map(abs, context))
    padded = np.zeros((len(errors) + 2 * reach, errors.shape[1] // len(context)), errors.dtype)
    for offset, part in zip(context, np.split(errors, len(context), axis=1), strict=True):
        padded[reach + offset :][: len(errors)] += part
    padded[reach] += padded[:reach].sum(axis=0)
    padded[-reach - 1] += padded[-reach:].sum(axis=0)
    return padded[reach:-reach]
