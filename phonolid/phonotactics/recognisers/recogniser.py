"""A recogniser: the HMMs of its phones, and the scoring of their states without Kaldi."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Self

import numpy as np

from phonolid.core.network import Layer, TimeDelayNetwork
from phonolid.core.records import Array, Floats, Ints, Record
from phonolid.core.statistics import unit_rows
from phonolid.core.topology import STATES
from phonolid.phonotactics.confusions import Confusions
from phonolid.phonotactics.counting.best import align
from phonolid.phonotactics.counting.search import Search, state_columns
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.recognisers.scorer import Scorer

# The log weight of the Gaussians that fill up a state with fewer than the others.
_ABSENT = -1e20


class Recogniser(Record):
    """The HMMs of a set of phones, with `self_loops[phone, state]`, on frames that may pass through a `projection`.

    `emission_weights[state, component]` are those of `core.gmm`. One that was concatenated from several recognisers
    has the `origins` of its phones, which also stand before their names. A universal one has its measured
    `confusions`. `acoustic_scale` is for soft counts, and `decoding_scale` for the best path.
    """

    name: str = ""
    projection: Layer | TimeDelayNetwork | None = None
    phones: tuple[str, ...]
    self_loops: Array
    emission_weights: Array
    acoustic_scale: float = 0.12
    decoding_scale: float = 0.3
    origins: tuple[str, ...] = ()
    confusions: Confusions | None = None

    @classmethod
    def linear(cls, phones: Sequence[str], stay: Floats, weights: Floats, biases: Floats, scale: float) -> Self:
        """A recogniser that scores states by a network's output layer, with `weights[input, state]`.

        Each state is a mixture of one, with no weight on the squares.
        """
        terms = np.column_stack([weights.T, np.zeros_like(weights.T), biases]).astype(np.float32)
        return cls(phones=tuple(phones), self_loops=stay, emission_weights=terms[:, None], acoustic_scale=scale)

    @classmethod
    def concatenated(cls, members: Sequence[Self]) -> Self:
        """One recogniser with the phones of all the members, each named `member:phone`."""
        return cls(
            phones=tuple(f"{member.name}:{phone}" for member in members for phone in member.phones),
            origins=tuple(member.name for member in members for _ in member.phones),
            self_loops=np.vstack([member.self_loops for member in members]),
            emission_weights=stack_mixtures([state for member in members for state in member.emission_weights]),
            acoustic_scale=members[0].acoustic_scale,
        )

    def member(self, origin: str) -> Self:
        """The recogniser of this name, among those that it was concatenated from."""
        numbers = np.flatnonzero(np.array(self.origins) == origin)
        return type(self)(
            name=f"{self.name}-{origin}",
            phones=tuple(self.phones[phone].removeprefix(f"{origin}:") for phone in numbers),
            self_loops=self.self_loops[numbers],
            emission_weights=self.emission_weights[STATES * numbers[0] : STATES * (numbers[-1] + 1)],
            acoustic_scale=self.acoustic_scale,
        )

    def symbol(self, phone: int) -> str:
        """A phone's name without that of its origin."""
        return self.phones[phone].rpartition(f"{self.origins[phone]}:")[2] if self.origins else self.phones[phone]

    def likeness(self) -> Floats:
        """`[phone, phone]`: the cosines of the weights with which a network's output layer scores their states."""
        weights = self.emission_weights[:, 0, :-1].reshape(len(self.phones), -1)
        directions = unit_rows(weights - weights.mean(axis=0))
        return directions @ directions.T

    def scorer(self, phones: Sequence[int]) -> Scorer:
        """The scorer of the states of just these phones."""
        return Scorer(self.emission_weights, state_columns(phones).T.ravel(), self.projection)

    def align(self, frames: Floats) -> Ints:
        """The state at each frame or subframe, on the best path through the null grammar."""
        score, search = self._free_loop
        return align(score(frames), search, search.grammars[0])

    def decode(self, features: Iterable[Floats]) -> list[Ints]:
        """The alignment of each segment's frames, as `align` gives it."""
        return list(map(self.align, features))

    def decoder(self, grammar: Grammar) -> tuple[Scorer, Search]:
        """What finds the best path through a grammar. Its phones are numbered by their places in that."""
        renumbered = grammar.replaced(phones=tuple(range(len(grammar.phones))))
        search = Search(self.self_loops[list(grammar.phones)], [renumbered], self.decoding_scale, order=1)
        return self.scorer(grammar.phones), search

    @cached_property
    def _free_loop(self) -> tuple[Scorer, Search]:
        return self.decoder(Grammar.loop("null", range(len(self.phones))))


def stack_mixtures(states: Sequence[Floats]) -> Floats:
    """`[state, component, term]`, from each state's emission weights. Smaller mixtures are filled up."""
    gaussians = np.zeros((len(states), max(map(len, states)), states[0].shape[1]), np.float32)
    gaussians[:, :, -1] = _ABSENT
    for state, terms in zip(gaussians, states, strict=True):
        state[: len(terms)] = terms
    return gaussians
