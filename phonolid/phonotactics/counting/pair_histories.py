"""Exact counts under a trigram grammar, where each phone has an HMM for every phone that may come before it.

Arrays are `[frame, row, phone]`. Row 0 is the start of the window, and row a + 1 follows phone a.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints
from phonolid.core.simd import LANES, aligned, load, splat, store, total
from phonolid.phonotactics.counting.four_grams import four_gram_sums
from phonolid.phonotactics.counting.hmms import Hmms, fill_tables
from phonolid.phonotactics.counting.recursions import backward_step, forward_step, gather_emissions
from phonolid.phonotactics.counting.search import Search
from phonolid.phonotactics.grammars.grammar import Grammar


class PairHistories(Hmms):
    """The HMMs of a trigram grammar, with `follow[row, phone, next phone]` as the weight of entering the next phone."""

    def __init__(self, search: Search, grammar: Grammar, dtype: type[np.floating[Any]]) -> None:
        super().__init__(search, grammar, dtype)
        self.follow = self.entry[1:, : self.size].reshape(self.size + 1, self.size, self.size)
        # Each pass sums over the middle axis, with the phones that it computes for in the lanes.
        self.into, self.out_of = self.pad(self.follow.transpose(1, 0, 2)), self.pad(self.follow.transpose(0, 2, 1))

    def count(self, likelihoods: Floats, tables: Sequence[Floats]) -> float:
        """Fill the table of each order, and return the share of the posterior that is not accounted for."""
        size, stay, move, floor = self.size, self.stay, self.move, self.floor
        emissions, exits = _forward(likelihoods, self.columns, stay, move, self.entry, self.into, floor)
        entries = _backward(emissions, exits, stay, move, self.out_of, floor)
        first_phones = self.entry[0, :size] * entries[0, 0, :size]
        leaving = np.ascontiguousarray(exits[:-1, :, :size].transpose(2, 1, 0))
        transitions = self.follow * (leaving @ entries[1:, 1:, :size].transpose(1, 0, 2)).transpose(1, 0, 2)
        counts = [first_phones + transitions.sum(axis=(0, 1)), transitions.sum(axis=0), transitions[1:]]
        if (listed := self.grammar.four_grams) is not None:
            weights = self.follow[1:].ravel()
            sums = four_gram_sums(self, emissions, exits[:, 1:], self.pad(entries[:, 1:, :size].transpose(0, 2, 1)))
            first_trigrams, last_trigrams = listed // size, listed % size**3
            counts.append(sums * weights[first_trigrams] * weights[last_trigrams])
        fill_tables(tables, counts)
        return abs(1 - float(first_phones.sum()))


@kernel
def _forward(
    likelihoods: Floats, columns: Ints, stay: Floats, move: Floats, entry: Floats, into: Floats, floor: Any
) -> tuple[Floats, Floats]:
    """The emissions, with each frame's scaling folded in, and the mass that exits each HMM at each frame."""
    frames, (_, rows, width) = len(likelihoods), into.shape
    emissions = gather_emissions(likelihoods, columns, width)
    exits, mass = aligned((frames, rows, width), stay.dtype, False), aligned((rows, 3, width), stay.dtype)
    # A 0 and a 1 of the floor's type: literals would turn float32 into float64.
    zero, one = splat(floor - floor), floor / floor
    scale = one
    for t in range(frames):
        emissions[t] *= scale
        frame_mass = zero
        for row in range(rows):
            for j in range(0, width, LANES):
                entering = load(entry, (0, j)) if t == 0 and row == 0 else zero
                if t > 0 and row > 0:
                    for before in range(rows):
                        entering = entering + splat(exits[t - 1, before, row - 1]) * load(into, (row - 1, before, j))
                phone_mass, phone_exits = forward_step(mass, row, j, entering, emissions, t, stay, move, splat(floor))
                store(exits, (t, row, j), phone_exits)
                frame_mass = frame_mass + phone_mass
        scale = one / total(frame_mass)
    return emissions, exits


@kernel
def _backward(emissions: Floats, exits: Floats, stay: Floats, move: Floats, out_of: Floats, floor: Any) -> Floats:
    """The backward mass of entering each HMM at each frame, scaled so that posteriors need no division."""
    frames, (rows, size, width) = len(exits), out_of.shape
    entries, backward_mass = aligned(exits.shape, stay.dtype, False), aligned((rows, 3, width), stay.dtype)
    by_next = aligned((size, width), stay.dtype)
    # Of the floor's type, as in `_forward`.
    zero, one = floor - floor, floor / floor
    ending = one / exits[-1].sum()
    for t in range(frames - 1, -1, -1):
        for row in range(rows):
            for j in range(0, width, LANES):
                beyond = splat(ending)
                for c in range(size):
                    beyond = beyond + load(by_next, (c, j)) * load(out_of, (row, c, j))
                entering = backward_step(backward_mass, row, j, beyond, emissions, t, stay, move, splat(floor))
                store(entries, (t, row, j), entering)
        ending = zero
        for b in range(size):
            for c in range(size):
                by_next[c, b] = entries[t, b + 1, c]
    return entries
