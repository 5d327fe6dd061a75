"""Monophone GMM-HMM recognisers: scoring their states without Kaldi."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np

from phonolid.counting.best import align
from phonolid.counting.search import Search, state_columns
from phonolid.errors import PhonolidError
from phonolid.grammars.grammar import Grammar
from phonolid.kaldi.monophones import Mixture
from phonolid.kernels import kernel
from phonolid.recognisers.projection import Projection
from phonolid.records import Array, Floats, Ints, Record
from phonolid.simd import LANES, TILE_ROWS, exp, load, padded, product, store, tiled

# The log weight of the Gaussians that fill up a state with fewer than the others.
_ABSENT = -1e20
# Gaussian scores are summed while they are still in the second-level cache.
_BLOCK_FRAMES = 8 * TILE_ROWS
_DECODING_SCALE = 0.3


class GmmRecogniser(Record):
    """`gaussians[state, component]` holds the weights of a frame, of its square, and a constant."""

    kind: Literal["gmm"] = "gmm"
    name: str = ""
    projection: Projection | None = None
    phones: tuple[str, ...]
    stay: Array
    gaussians: Array
    acoustic_scale: float = 0.12

    def scorer(self, phones: Sequence[int]) -> Callable[[Floats], Floats]:
        """A function from frames to the log-likelihoods of the states of just these phones."""
        chosen = self.gaussians[state_columns(phones).T.ravel()]
        states = len(chosen)
        chosen = np.pad(chosen, ((0, padded(states) - states), (0, 0), (0, 0)))
        # Columns run over groups of states, then components, then the states of a group.
        columns = chosen.reshape(-1, LANES, *chosen.shape[1:]).transpose(3, 0, 2, 1).reshape(chosen.shape[2], -1)
        weights = np.pad(columns, ((0, 0), (0, tiled(0, columns.shape[1])[1] - columns.shape[1]))).copy("C")

        def score(frames: Floats) -> Floats:
            frames = self.projection.apply(frames) if self.projection else frames
            if 2 * frames.shape[1] + 1 != len(weights):
                raise PhonolidError("The recogniser was not trained on frames of this width.")
            peaks, sums = _sum_gaussians(frames, weights, len(chosen), chosen.shape[1])
            peaks += np.log(sums, out=sums)
            return peaks[:, :states]

        return score

    def decode(self, features: Iterable[Floats]) -> list[Ints]:
        """The state at each frame, on the best path through the null grammar."""
        grammar = Grammar.loop("null", range(len(self.phones)))
        search, score = Search(self.stay, [grammar], _DECODING_SCALE, order=1), self.scorer(grammar.phones)
        return [align(score(frames), search, grammar) for frames in features]


def stack_mixtures(mixtures: Sequence[Mixture]) -> Floats:
    components = max(len(mixture.constants) for mixture in mixtures)
    gaussians = np.zeros((len(mixtures), components, 2 * mixtures[0].precisions.shape[1] + 1), np.float32)
    gaussians[:, :, -1] = _ABSENT
    for state, mixture in zip(gaussians, mixtures, strict=True):
        terms = np.column_stack([mixture.means_by_precisions, -0.5 * mixture.precisions, mixture.constants])
        state[: len(terms)] = terms
    return gaussians


@kernel
def _sum_gaussians(frames: Floats, weights: Floats, states: int, components: int) -> tuple[Floats, Floats]:
    """The two halves of each state's log-sum-exp."""
    width = frames.shape[1]
    peaks, sums = np.empty((len(frames), states), np.float32), np.empty((len(frames), states), np.float32)
    terms = np.ones((_BLOCK_FRAMES, len(weights)), np.float32)
    scores = np.empty((_BLOCK_FRAMES, weights.shape[1]), np.float32)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        length = min(_BLOCK_FRAMES, len(frames) - start)
        for t in range(length):
            for d in range(width):
                terms[t, d], terms[t, width + d] = frames[start + t, d], frames[start + t, d] ** 2
        product(terms[: tiled(length, 0)[0]], weights, scores)
        for t in range(length):
            for j in range(0, states, LANES):
                first = j * components
                peak = load(scores, (t, first))
                for k in range(1, components):
                    peak = max(peak, load(scores, (t, first + k * LANES)))
                summed = exp(load(scores, (t, first)) - peak)
                for k in range(1, components):
                    summed = summed + exp(load(scores, (t, first + k * LANES)) - peak)
                store(peaks, (start + t, j), peak)
                store(sums, (start + t, j), summed)
    return peaks, sums
