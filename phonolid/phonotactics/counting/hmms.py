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
    """`entry[history, phone]` is the weight of entering a phone."""

    def __init__(self, search: Search, grammar: Grammar, dtype: type[np.floating[Any]]) -> None:
        self.order, self.grammar, self.dtype = search.order, grammar, dtype
        self.size = len(grammar.phones)
        self.floor = dtype(FLOORS[dtype])
        self.columns = state_columns(grammar.phones)
        stay = search.self_loops[list(grammar.phones)].T
        self.stay, self.move = self.pad(stay), self.pad(1 - stay)
        self.entry = self.pad(np.maximum(np.exp(grammar.entry_scores(search.acoustic_scale)), self.floor))

    def pad(self, table: Floats) -> Floats:
        result = aligned((*table.shape[:-1], padded(self.size)), self.dtype)
        result[..., : self.size] = table
        return result


def fill(tables: Sequence[Floats], counts: Sequence[Floats]) -> None:
    """As many orders as are wanted."""
    for table, own in zip(tables, counts, strict=False):
        table[:] = own.ravel()
