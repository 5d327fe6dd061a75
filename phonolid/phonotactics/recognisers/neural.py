"""A neural recogniser with long temporal context: hidden layers for all languages, and an output layer for each."""

import logging
from collections.abc import Iterator, Sequence
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from phonolid.core.network import Layer
from phonolid.core.pca import PrincipalAxes
from phonolid.core.records import Floats, Ints, Names
from phonolid.features.bottleneck import Bottleneck
from phonolid.features.mfcc import CEPSTRA, LIFTER, MEL_BANDS, Mfcc
from phonolid.phonotactics.recognisers.backpropagation import Adam, gradients, initial_layers, learning_rate
from phonolid.phonotactics.recognisers.protocol import RecogniserNeeds, RecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import RecogniserData

log = logging.getLogger(__name__)

# 310 ms, as in the long-context recognisers of the thesis. The differences stand for the frames between.
_CONTEXT = np.arange(-15, 16, 3)
_BATCH, _VOICES_A_BATCH = 512, 16
_LEARNING_RATE = 2e-3
# Warps and noise are drawn once, and each batch picks from them.
_WARPS, _NOISE_BATCHES = 64, 16
_MOST_STRETCH = 1.25
_MEASURED_UTTERANCES = 200


class NeuralSettings(RecogniserSettings):
    """A network that is trained on the alignments of `gmm` recognisers, and gives a recogniser for each of them."""

    kind: Literal["neural"] = "neural"
    of: Names = Field(min_length=1, description="`gmm` recognisers. Each gives its alignments, and gets an output.")
    layers: int = Field(default=3, ge=1, le=10, description="Hidden layers before the bottleneck.")
    width: int = Field(default=384, ge=8, le=4096, description="Of each of those.")
    bottleneck: int = Field(default=64, ge=2, le=512, description="The width of the last shared layer.")
    epochs: PositiveInt = Field(default=3, description="Passes over the frames.")
    warp: float = Field(default=1.5, ge=0, le=5, description="Training voices shift by up to so many mel bands.")
    noise: float = Field(default=0.3, ge=0, le=2, description="Added to the normalised frames in training.")
    acoustic_scale: PositiveFloat = Field(default=0.3, description="For soft counts.")
    seed: NonNegativeInt = Field(default=0, description="Of the first weights and of the order of frames.")

    trains_frame_source: ClassVar[bool] = True

    def needs(self) -> RecogniserNeeds:
        return RecogniserNeeds(members=self.of, member_alignments=True, member_frames="mfcc")

    def fit(self, data: RecogniserData) -> Recogniser:
        """The output layers, as one concatenated recogniser. The hidden layers are saved as a frame source."""
        members = [member.recogniser for member in data.members]
        edges = np.cumsum([0, *(member.self_loops.size for member in members)])
        utterances = [
            (frames, first + states)
            for member, first in zip(data.members, edges, strict=False)
            for frames, states in member.aligned()
        ]
        hidden, output = self._train(data.frame_source(Mfcc), utterances, edges)
        drawn = np.random.default_rng(0).permutation(len(utterances))[:_MEASURED_UTTERANCES]
        measured = [utterances[number] for number in drawn]
        hidden, output = _whitened(hidden, output, [hidden.encode(frames) for frames, _ in measured])
        data.save_frame_source(hidden)

        # A posterior over its prior is a likelihood, but for a factor that all states share.
        priors = np.bincount(np.concatenate([states for _, states in utterances]), minlength=edges[-1]) + 1
        heads = []
        for member, columns in zip(members, np.split(np.arange(edges[-1]), edges[1:-1]), strict=True):
            biases = output.biases[columns] - np.log(priors[columns] / priors[columns].sum())
            head = Recogniser.linear(
                member.phones, member.self_loops, output.weights[:, columns], biases, self.acoustic_scale
            )
            heads.append(head.replaced(name=member.name))
        return Recogniser.concatenated(heads)

    def _train(self, mfcc: Mfcc, utterances: Sequence[tuple[Floats, Ints]], edges: Ints) -> tuple[Bottleneck, Layer]:
        """The shared layers and the output layer. The members' states lie side by side in it, and part at `edges`."""
        random = np.random.default_rng(self.seed)
        sizes = [len(_CONTEXT) * mfcc.frame_format.width, *[self.width] * self.layers, self.bottleneck, edges[-1]]
        *shared, output = initial_layers(sizes, random)
        hidden = Bottleneck(mfcc=mfcc, context=tuple(_CONTEXT.tolist()), layers=tuple(shared))
        optimiser = Adam([*shared, output])
        frames, states = (np.concatenate(parts) for parts in zip(*utterances, strict=True))
        languages = np.searchsorted(edges, np.arange(edges[-1]), "right")
        steps = self.epochs * (1 + len(frames) // _BATCH)
        losses = []
        for step, (inputs, rows) in enumerate(self._batches(frames, steps, random)):
            competing = languages == languages[states[rows], None]
            loss, layer_gradients = gradients([*hidden.layers, output], inputs, states[rows], competing)
            optimiser.step(layer_gradients, learning_rate(_LEARNING_RATE, step, steps))
            losses.append(loss)
        for epoch, epoch_losses in enumerate(np.split(np.array(losses), self.epochs), start=1):
            log.info("epoch %d: cross-entropy %.3f", epoch, epoch_losses.mean())
        return hidden, output

    def _batches(self, frames: Floats, steps: int, random: np.random.Generator) -> Iterator[tuple[Floats, Ints]]:
        """Each step's inputs and their frame numbers. Frames come in context, with a random speed, voice and noise."""
        order = np.resize(random.permutation(len(frames)), (steps, _BATCH))
        shifts = random.uniform(-self.warp, self.warp, (_WARPS, 2))
        warps = np.array([_warp(middle, tilt) for middle, tilt in shifts], np.float32)
        noise_shape = (_NOISE_BATCHES * _BATCH, len(_CONTEXT) * frames.shape[1])
        noise = self.noise * random.standard_normal(noise_shape, np.float32)
        for rows in order:
            offsets = np.rint(_CONTEXT * _MOST_STRETCH ** random.uniform(-1, 1, (_BATCH, 1))).astype(int)
            spliced = frames.take(rows[:, None] + offsets, axis=0, mode="clip")
            warped = spliced.reshape(_VOICES_A_BATCH, -1, CEPSTRA) @ random.choice(warps, _VOICES_A_BATCH)
            noise_start = random.integers((_NOISE_BATCHES - 1) * _BATCH)
            yield warped.reshape(_BATCH, -1) + noise[noise_start : noise_start + _BATCH], rows


def _warp(middle: float, tilt: float) -> Floats:
    """The map of cepstra that shifts the mel spectrum: by `middle` bands at its middle, and its halves by `tilt`."""
    places, orders = (np.arange(MEL_BANDS) + 0.5) / MEL_BANDS, np.arange(CEPSTRA)[:, None]
    shifted = places + (middle * np.sin(np.pi * places) + tilt / 3 * np.sin(2 * np.pi * places)) / MEL_BANDS
    # Normalised cepstra are about as far from plain ones as liftered cepstra are.
    before, after = (np.cos(np.pi * orders * positions) / LIFTER[:, None] for positions in (places, shifted))
    return after @ np.linalg.pinv(before)


def _whitened(hidden: Bottleneck, output: Layer, sample: Sequence[Floats]) -> tuple[Bottleneck, Layer]:
    """The same network with uncorrelated bottleneck frames, which diagonal Gaussians can model."""
    *first, last = hidden.layers
    axes = PrincipalAxes.of(sample).whitening(len(last.biases))
    last = Layer(weights=last.weights @ axes.weights, biases=axes.apply(last.biases))
    weights = np.linalg.solve(axes.weights, output.weights)
    return (
        hidden.replaced(layers=(*first, last)),
        Layer(weights=weights, biases=output.biases - axes.biases @ weights),
    )
