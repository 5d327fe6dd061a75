"""Expected n-gram counts by forward-backward over the phone loop, with no lattice and no pruning."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from typing import Any, Literal

import numpy as np

from phonolid.core.records import Floats
from phonolid.core.topology import STATES
from phonolid.phonotactics.counting import products, recursions
from phonolid.phonotactics.counting.four_grams import exits_by_row, four_gram_sums
from phonolid.phonotactics.counting.hmms import FLOORS, Hmms, fill_tables
from phonolid.phonotactics.counting.pair_histories import PairHistories
from phonolid.phonotactics.counting.protocol import Counter, CounterSettings
from phonolid.phonotactics.counting.search import Search
from phonolid.phonotactics.grammars.grammar import Grammar

# The share of the posterior that may stem from the floors before a window is redone in float64.
_TOLERANCE = 1e-3


class ExactSettings(CounterSettings):
    """The settings of the exact counter."""

    kind: Literal["exact"] = "exact"

    def prepare(self) -> ExactCounter:
        return ExactCounter()


class ExactCounter(Counter):
    """Takes expected counts over all paths: in float32, and again in float64 where that is not accurate enough."""

    kind: Literal["exact"] = "exact"

    def count(self, windows: Iterable[Floats], search: Search) -> Iterator[Floats]:
        @cache
        def loops(dtype: Any) -> list[PairHistories | _Loop]:
            return [
                PairHistories(search, grammar, dtype) if grammar.order > 2 else _Loop(search, grammar, dtype)
                for grammar in search.grammars
            ]

        for scores in windows:
            if len(scores) < STATES:
                yield search.no_counts()
                continue
            counts = np.empty(search.width, np.float32)
            tables = search.tables(counts)
            dtype: Any
            for dtype, floor in FLOORS.items():
                likelihoods = recursions.scaled_scores(scores, dtype(search.acoustic_scale), dtype(math.log(floor)))
                np.exp(likelihoods, out=likelihoods)
                errors = [
                    loop.count(likelihoods, by_order) for loop, by_order in zip(loops(dtype), tables, strict=True)
                ]
                if all(error < _TOLERANCE for error in errors):
                    break
            yield counts


class _Loop(Hmms):
    """A plain loop or a bigram grammar, where each phone has one HMM."""

    def __init__(self, search: Search, grammar: Grammar, dtype: type[np.floating[Any]]) -> None:
        super().__init__(search, grammar, dtype)
        # The weights of entering a phone: `follow[phone, next phone]`, and `precede` as `recursions.backward` wants.
        follow = self.entry[1:] if grammar.order > 1 else self.entry
        self.follow = self.pad(np.broadcast_to(follow[:, : self.size], (self.size, self.size)))
        self.precede = self.pad(follow[:, : self.size].T) if grammar.order > 1 else self.entry

    def count(self, likelihoods: Floats, tables: Sequence[Floats]) -> float:
        """Fill the table of each order, and return the share of the posterior that is not accounted for."""
        size, stay, move, floor = self.size, self.stay, self.move, self.floor
        emissions, exits = recursions.forward(likelihoods, self.columns, stay, move, self.entry, floor)
        entries = recursions.backward(emissions, exits, stay, move, self.precede, floor)
        *counts, start_posterior = products.pairs(exits, entries, self.entry, self.follow)
        fill_tables(tables, counts)
        if self.order > 2:
            products.triples(emissions, exits, entries, stay, move, self.follow, floor, tables[2])
        if (listed := self.grammar.four_grams) is not None:
            follow = self.follow[:, :size]
            previous_exits = np.vstack([np.zeros_like(exits[:1]), exits[:-1]])
            pair_exits = exits_by_row(self, emissions, previous_exits[:, :size, None] * self.follow)
            sums = four_gram_sums(self, emissions, pair_exits, entries[:, :size, None] * self.pad(follow.T))
            middle_pairs = listed // size % size**2
            tables[3][:] = sums * follow.ravel()[middle_pairs]
        return abs(1 - start_posterior)
