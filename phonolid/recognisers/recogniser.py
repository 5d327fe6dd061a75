"""A recogniser: the HMMs of its phones, and the scoring of their states without Kaldi."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Literal, Self

import numpy as np

from phonolid.counting.best import align
from phonolid.counting.search import Search, state_columns
from phonolid.grammars.grammar import Grammar
from phonolid.kaldi.monophones import STATES, Mixture
from phonolid.recognisers.projection import Projection
from phonolid.recognisers.scorer import Scorer
from phonolid.records import Array, Floats, Ints, Record

# The log weight of the Gaussians that fill up a state with fewer than the others.
_ABSENT = -1e20
_DECODING_SCALE = 0.3


class Recogniser(Record):
    """`gaussians[state, component]` holds the weights of a frame, of its square, and a constant.

    One that was lumped from several has the `origins` of its phones, and those before their names.
    """

    kind: Literal["gmm"] = "gmm"
    name: str = ""
    projection: Projection | None = None
    phones: tuple[str, ...]
    stay: Array
    gaussians: Array
    acoustic_scale: float = 0.12
    origins: tuple[str, ...] = ()

    @classmethod
    def linear(cls, phones: Sequence[str], stay: Floats, weights: Floats, biases: Floats, scale: float) -> Self:
        """A network's output layer is a mixture of one, with no weight on the squares."""
        terms = np.column_stack([weights.T, np.zeros_like(weights.T), biases]).astype(np.float32)
        return cls(phones=tuple(phones), stay=stay, gaussians=terms[:, None], acoustic_scale=scale)

    @classmethod
    def lumped(cls, members: Sequence[Self]) -> Self:
        return cls(
            phones=tuple(f"{member.name}:{phone}" for member in members for phone in member.phones),
            origins=tuple(member.name for member in members for _ in member.phones),
            stay=np.vstack([member.stay for member in members]),
            gaussians=_filled([state for member in members for state in member.gaussians]),
            acoustic_scale=members[0].acoustic_scale,
        )

    def member(self, origin: str) -> Self:
        """One of those that it was lumped from."""
        own = np.flatnonzero(np.array(self.origins) == origin)
        return type(self)(
            name=f"{self.name}-{origin}",
            phones=tuple(self.phones[phone].removeprefix(f"{origin}:") for phone in own),
            stay=self.stay[own],
            gaussians=self.gaussians[STATES * own[0] : STATES * (own[-1] + 1)],
            acoustic_scale=self.acoustic_scale,
        )

    def scorer(self, phones: Sequence[int]) -> Scorer:
        """Of the states of just these phones."""
        return Scorer(self.gaussians, state_columns(phones).T.ravel(), self.projection)

    def align(self, frames: Floats) -> Ints:
        """The state at each frame, on the best path through the null grammar."""
        score, search = self._free_loop
        return align(score(frames), search, search.grammars[0])

    def decode(self, features: Iterable[Floats]) -> list[Ints]:
        return list(map(self.align, features))

    @cached_property
    def _free_loop(self) -> tuple[Scorer, Search]:
        grammar = Grammar.loop("null", range(len(self.phones)))
        return self.scorer(grammar.phones), Search(self.stay, [grammar], _DECODING_SCALE, order=1)


def stack_mixtures(mixtures: Sequence[Mixture]) -> Floats:
    return _filled([np.column_stack([m.means_by_precisions, -0.5 * m.precisions, m.constants]) for m in mixtures])


def _filled(states: Sequence[Floats]) -> Floats:
    gaussians = np.zeros((len(states), max(map(len, states)), states[0].shape[1]), np.float32)
    gaussians[:, :, -1] = _ABSENT
    for state, terms in zip(gaussians, states, strict=True):
        state[: len(terms)] = terms
    return gaussians
