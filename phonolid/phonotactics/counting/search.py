"""What all counters share: the space that they search, and the layout of their counts."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from phonolid.core.records import Floats, Ints
from phonolid.core.topology import STATES
from phonolid.phonotactics.grammars.grammar import Grammar

# Up to this order all n-grams are counted, and above it those that a grammar lists.
FULL_ORDER = 3


@dataclass(frozen=True)
class Search:
    """Grammars over one set of HMMs.

    A counter's `count(windows, search)` takes matrices of log-likelihoods, a row for each frame
    and a column for each state, and yields a vector for each: grammar by grammar, the unigrams,
    then the bigrams and so on, with the last phone varying fastest. A path starts at the entry
    of a phone and ends at an exit, so a window of under three frames has no counts.
    """

    self_loops: Floats
    grammars: Sequence[Grammar]
    acoustic_scale: float
    order: int

    def widths(self, grammar: Grammar) -> list[int]:
        """The number of n-grams of each order that are counted under this grammar."""
        full = [len(grammar.phones) ** n for n in range(1, min(self.order, FULL_ORDER) + 1)]
        return full if grammar.four_grams is None else [*full, len(grammar.four_grams)]

    @cached_property
    def width(self) -> int:
        """The length of a vector of counts."""
        return sum(sum(self.widths(grammar)) for grammar in self.grammars)

    def no_counts(self) -> Floats:
        """A vector of counts that are all zero."""
        return np.zeros(self.width, np.float32)

    def tables(self, counts: Floats) -> list[list[Floats]]:
        """`[grammar][order - 1]`: the flat tables within a vector of counts, as views of it."""
        tables: list[list[Floats]] = []
        start = 0
        for grammar in self.grammars:
            tables.append([])
            for width in self.widths(grammar):
                tables[-1].append(counts[start : start + width])
                start += width
        return tables

    def join(self, counts: Sequence[Sequence[Floats]]) -> Floats:
        """One vector from each grammar's tables of counts."""
        tables = [table.ravel() for by_order in counts for table in by_order[: self.order]]
        return np.concatenate(tables, dtype=np.float32)


def state_columns(phones: Sequence[int]) -> Ints:
    """`[state, i]`: the column of log-likelihoods that scores that state of `phones[i]`."""
    return STATES * np.array(phones) + np.arange(STATES)[:, None]
