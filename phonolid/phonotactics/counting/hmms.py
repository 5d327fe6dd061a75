"""One grammar's HMMs, padded for the exact counter's recursions."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from phonolid.core.records import Floats
from phonolid.core.simd import aligned, padded
from phonolid.phonotactics.counting.search import Search, state_columns
from phonolid.phonotactics.grammars.grammar import Grammar

# No mass falls below its type's floor, so that the product of two is never denormal.
FLOORS: dict[type[np.floating[Any]], float] = {np.float32: 1e-16, np.float64: 1e-150}


class Hmms:
    """The HMMs of one grammar's phones, in arrays whose last axis runs over phones and is padded.

    `stay[state, phone]` and `move[state, phone]` are the probabilities of looping in a state and of leaving it.
    `entry[history, phone]` is the weight of entering a phone.
    """

    def __init__(self, search: Search, grammar: Grammar, dtype: type[np.floating[Any]]) -> None:
        self.order, self.grammar, self.dtype = search.order, grammar, dtype
        self.size = len(grammar.phones)
        self.floor = dtype(FLOORS[dtype])
        self.columns = state_columns(grammar.phones)
        stay = search.self_loops[list(grammar.phones)].T
        self.stay, self.move = self.pad(stay), self.pad(1 - stay)
        self.entry = self.pad(np.maximum(np.exp(grammar.entry_scores(search.acoustic_scale)), self.floor))

    def pad(self, table: Floats) -> Floats:
        """An aligned copy of a table over phones, with zeros after them up to a whole number of lanes."""
        result = aligned((*table.shape[:-1], padded(self.size)), self.dtype)
        result[..., : self.size] = table
        return result


def fill_tables(tables: Sequence[Floats], counts: Sequence[Floats]) -> None:
    """Copy each order's counts into its flat table. Orders that have no table are left out."""
    for table, order_counts in zip(tables, counts, strict=False):
        table[:] = order_counts.ravel()
