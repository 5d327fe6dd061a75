"""Exact counts under a trigram grammar, where each phone has an HMM for every phone that may come before it.

Arrays are `[frame, row, phone]`. Row 0 is the start of the window, and row a + 1 follows phone a.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints
from phonolid.core.simd import LANES, aligned, load, splat, store, total
from phonolid.phonotactics.counting.four_grams import meetings
from phonolid.phonotactics.counting.hmms import Hmms, fill
from phonolid.phonotactics.counting.recursions import advance, gather, retreat
from phonolid.phonotactics.counting.search import Search
from phonolid.phonotactics.grammars.grammar import Grammar


class PairHistories(Hmms):
    def __init__(self, search: Search, grammar: Grammar, dtype: type[np.floating[Any]]) -> None:
        super().__init__(search, grammar, dtype)
        self.follow = self.entry[1:, : self.size].reshape(self.size + 1, self.size, self.size)
        # Each pass sums over the middle axis, with the phones that it computes for in the lanes.
        self.into, self.out_of = self.pad(self.follow.transpose(1, 0, 2)), self.pad(self.follow.transpose(0, 2, 1))

    def count(self, likelihoods: Floats, tables: Sequence[Floats]) -> float:
        size, stay, move, floor = self.size, self.stay, self.move, self.floor
        emissions, exits = _forward(likelihoods, self.columns, stay, move, self.entry, self.into, floor)
        entries = _backward(emissions, exits, stay, move, self.out_of, floor)
        first = self.entry[0, :size] * entries[0, 0, :size]
        leaving = np.ascontiguousarray(exits[:-1, :, :size].transpose(2, 1, 0))
        steps = self.follow * (leaving @ entries[1:, 1:, :size].transpose(1, 0, 2)).transpose(1, 0, 2)
        counts = [first + steps.sum(axis=(0, 1)), steps.sum(axis=0), steps[1:]]
        if (listed := self.grammar.four_grams) is not None:
            weights = self.follow[1:].ravel()
            met = meetings(self, emissions, exits[:, 1:], self.pad(entries[:, 1:, :size].transpose(0, 2, 1)))
            counts.append(met * weights[listed // size] * weights[listed % size**3])
        fill(tables, counts)
        return abs(1 - float(first.sum()))


@kernel
def _forward(
    likelihoods: Floats, columns: Ints, stay: Floats, move: Floats, entry: Floats, into: Floats, floor: Any
) -> tuple[Floats, Floats]:
    frames, (_, rows, width) = len(likelihoods), into.shape
    emissions = gather(likelihoods, columns, width)
    exits, mass = aligned((frames, rows, width), stay.dtype, False), aligned((rows, 3, width), stay.dtype)
    zero, scale = splat(floor - floor), floor / floor
    for t in range(frames):
        emissions[t] *= scale
        alive = zero
        for row in range(rows):
            for j in range(0, width, LANES):
                entering = load(entry, (0, j)) if t == 0 and row == 0 else zero
                for before in range(rows if t and row else 0):
                    entering = entering + splat(exits[t - 1, before, row - 1]) * load(into, (row - 1, before, j))
                inside, out = advance(mass, row, j, entering, emissions, t, stay, move, splat(floor))
                store(exits, (t, row, j), out)
                alive = alive + inside
        scale = floor / floor / total(alive)
    return emissions, exits


@kernel
def _backward(emissions: Floats, exits: Floats, stay: Floats, move: Floats, out_of: Floats, floor: Any) -> Floats:
    frames, (rows, size, width) = len(exits), out_of.shape
    entries, ahead = aligned(exits.shape, stay.dtype, False), aligned((rows, 3, width), stay.dtype)
    by_next = aligned((size, width), stay.dtype)
    ending = floor / floor / exits[-1].sum()
    for t in range(frames - 1, -1, -1):
        for row in range(rows):
            for j in range(0, width, LANES):
                beyond = splat(ending)
                for c in range(size):
                    beyond = beyond + load(by_next, (c, j)) * load(out_of, (row, c, j))
                store(entries, (t, row, j), retreat(ahead, row, j, beyond, emissions, t, stay, move, splat(floor)))
        ending = floor - floor
        for b in range(size):
            for c in range(size):
                by_next[c, b] = entries[t, b + 1, c]
    return entries
