"""Expected n-gram counts by forward-backward over the phone loop, with no lattice and no pruning."""

import math
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.counting import recursions
from phonolid.counting.four_grams import carried, meetings
from phonolid.counting.hmms import FLOORS, Hmms
from phonolid.counting.pair_histories import PairHistories
from phonolid.counting.search import Search
from phonolid.grammars.grammar import Grammar
from phonolid.kaldi.monophones import STATES
from phonolid.records import Floats, Record

# The share of the posterior that may stem from the floors before a window is redone in float64.
_TOLERANCE = 1e-3


class Exact(Record):
    kind: Literal["exact"] = "exact"
    acoustic_scale: PositiveFloat | None = Field(default=None, description="Default: the recogniser's.")

    def count(self, windows: Iterable[Floats], search: Search) -> Iterator[Floats]:
        @cache
        def loops(dtype: Any) -> list[PairHistories | _Loop]:
            return [(PairHistories if g.order > 2 else _Loop)(search, g, dtype) for g in search.grammars]

        for scores in windows:
            if len(scores) < STATES:
                yield search.no_counts()
                continue
            dtype: Any
            for dtype, floor in FLOORS.items():
                likelihoods = recursions.exponents(scores, dtype(search.acoustic_scale), dtype(math.log(floor)))
                np.exp(likelihoods, out=likelihoods)
                counts, errors = zip(*(loop.count(likelihoods) for loop in loops(dtype)), strict=True)
                if all(error < _TOLERANCE for error in errors):
                    break
            yield search.join(counts)


class _Loop(Hmms):
    """A plain loop or a bigram grammar, where each phone has one HMM."""

    def __init__(self, search: Search, grammar: Grammar, dtype: type[np.floating[Any]]) -> None:
        super().__init__(search, grammar, dtype)
        follow = self.entry[1:] if grammar.order > 1 else self.entry
        self.follow = self.pad(np.broadcast_to(follow[:, : self.size], (self.size, self.size)))
        self.precede = self.pad(follow[:, : self.size].T) if grammar.order > 1 else self.entry

    def count(self, likelihoods: Floats) -> tuple[list[Floats], float]:
        """The counts of each order, and the share of the posterior that is not accounted for."""
        size, stay, move, floor = self.size, self.stay, self.move, self.floor
        emissions, exits = recursions.forward(likelihoods, self.columns, stay, move, self.entry, floor)
        entries = recursions.backward(emissions, exits, stay, move, self.precede, floor)
        *counts, started = recursions.pairs(exits, entries, self.entry, self.follow)
        if self.order > 2:
            counts.append(recursions.triples(emissions, exits, entries, stay, move, self.follow, floor))
        if (listed := self.grammar.listed) is not None:
            follow = self.follow[:, :size]
            earlier = np.vstack([np.zeros_like(exits[:1]), exits[:-1]])
            heard = carried(self, emissions, earlier[:, :size, None] * self.follow)
            met = meetings(self, emissions, heard, entries[:, :size, None] * self.pad(follow.T))
            counts.append(met * follow.ravel()[listed // size % size**2])
        return counts, abs(1 - started)
