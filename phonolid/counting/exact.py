"""Expected n-gram counts by forward-backward over the phone loop, with no lattice and no pruning."""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.counting import recursions
from phonolid.counting.search import Search, state_columns
from phonolid.grammars.grammar import Grammar
from phonolid.kaldi.monophones import STATES
from phonolid.records import Floats, Record
from phonolid.simd import padded

# No mass falls below its type's floor, so that the product of two is never denormal.
_FLOORS: dict[type[np.floating[Any]], float] = {np.float32: 1e-16, np.float64: 1e-150}
# The share of the posterior that may stem from the floors before a window is redone in float64.
_TOLERANCE = 1e-3


class Exact(Record):
    kind: Literal["exact"] = "exact"
    acoustic_scale: PositiveFloat | None = Field(default=None, description="Default: the recogniser's.")

    def count(self, windows: Iterable[Floats], search: Search) -> Iterator[Floats]:
        loops = {dtype: [_Loop(search, grammar, dtype) for grammar in search.grammars] for dtype in _FLOORS}
        for scores in windows:
            if len(scores) < STATES:
                yield search.no_counts()
                continue
            for dtype, floor in _FLOORS.items():
                likelihoods = _likelihoods(scores.astype(dtype, copy=False), search.acoustic_scale, floor)
                counts, errors = zip(*(loop.count(likelihoods) for loop in loops[dtype]), strict=True)
                if all(error < _TOLERANCE for error in errors):
                    break
            yield search.join(counts)


def _likelihoods(scores: Floats, acoustic_scale: float, floor: float) -> Floats:
    scaled = scores - scores.max(axis=1, keepdims=True)
    scaled *= acoustic_scale
    np.maximum(scaled, float(np.log(floor)), out=scaled)
    return np.exp(scaled, out=scaled)


class _Loop:
    """One grammar's weights, padded for the recursions."""

    def __init__(self, search: Search, grammar: Grammar, dtype: type[np.floating[Any]]) -> None:
        self.order = search.order
        self.size = len(grammar.phones)
        self.floor = dtype(_FLOORS[dtype])
        self.columns = state_columns(grammar.phones)

        def pad(rows: Floats) -> Floats:
            result = np.zeros((len(rows), padded(self.size)), dtype)
            result[:, : self.size] = rows
            return result

        stay = search.stay[list(grammar.phones)].T
        self.stay, self.move = pad(stay), pad(1 - stay)
        self.entry = pad(np.maximum(np.exp(grammar.entry_scores(search.acoustic_scale)), self.floor))
        follow = self.entry[1:] if grammar.has_history else self.entry
        self.follow = np.broadcast_to(follow, (self.size, follow.shape[1])).copy()
        self.precede = pad(follow[:, : self.size].T) if grammar.has_history else self.entry

    def count(self, likelihoods: Floats) -> tuple[list[Floats], float]:
        """The counts of each order, and the share of the posterior that is not accounted for."""
        size, stay, move, floor = self.size, self.stay, self.move, self.floor
        emissions, exits = recursions.forward(likelihoods, self.columns, stay, move, self.entry, floor)
        entries = recursions.backward(emissions, exits, stay, move, self.precede, floor)
        follow = self.follow[:, :size]
        first = self.entry[0, :size] * entries[0, :size]
        bigrams = follow * (exits[:-1, :size].T @ entries[1:, :size])
        counts = [first + bigrams.sum(axis=0), bigrams]
        if self.order > 2:
            triples = recursions.triples(emissions, exits, entries, stay, move, self.follow, floor)
            counts.append(triples * follow)
        return counts, abs(1 - float(first.sum()))
