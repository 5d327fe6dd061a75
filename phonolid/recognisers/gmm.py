"""Monophone GMM-HMM recognisers: scoring their states without Kaldi."""

from collections.abc import Callable, Iterable, Sequence
from typing import Literal

import numpy as np

from phonolid.counting.best import align
from phonolid.counting.search import Search, state_columns
from phonolid.grammars.grammar import Grammar
from phonolid.kaldi.monophones import Mixture
from phonolid.kernels import kernel
from phonolid.recognisers.projection import Projection
from phonolid.records import Array, Floats, Ints, Record
from phonolid.simd import LANES, exp, load, padded, store

# The log weight of the Gaussians that fill up a state with fewer than the others.
_ABSENT = -1e20
# Gaussian scores are summed while they are still in the second-level cache.
_BLOCK_BYTES = 1 << 19
_BLOCK_STATES = 2 * LANES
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
        blocks = [
            np.ascontiguousarray(chosen[first : first + _BLOCK_STATES].T).reshape(chosen.shape[2], -1)
            for first in range(0, len(chosen), _BLOCK_STATES)
        ]
        step = max(LANES, _BLOCK_BYTES // blocks[0][0].nbytes)

        def score(frames: Floats) -> Floats:
            frames = self.projection.apply(frames) if self.projection else frames
            terms = np.hstack([frames, frames * frames, np.ones((len(frames), 1), np.float32)])
            peaks, sums = np.empty((2, len(frames), len(chosen)), np.float32)
            for start in range(0, len(frames), step):
                rows = slice(start, start + step)
                for number, block in enumerate(blocks):
                    scores = (terms[rows] @ block).reshape(len(terms[rows]), chosen.shape[1], -1)
                    _sum_components(scores, peaks[rows], sums[rows], number * _BLOCK_STATES)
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
def _sum_components(scores: Floats, peaks: Floats, sums: Floats, first_state: int) -> None:
    """The two halves of a log-sum-exp over the middle axis."""
    frames, components, states = scores.shape
    for t in range(frames):
        for j in range(0, states, LANES):
            peak = load(scores, (t, 0, j))
            for k in range(1, components):
                peak = max(peak, load(scores, (t, k, j)))
            summed = exp(load(scores, (t, 0, j)) - peak)
            for k in range(1, components):
                summed = summed + exp(load(scores, (t, k, j)) - peak)
            store(peaks, (t, first_state + j), peak)
            store(sums, (t, first_state + j), summed)
