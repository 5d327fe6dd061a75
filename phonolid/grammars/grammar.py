"""A grammar: which phones a tokenizer may hear, and how much it favours each."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from phonolid.records import Array, Floats, Record


class Grammar(Record):
    """A deterministic acceptor whose states are histories, all of them final.

    `log_weights[history, i]` is the log probability of `phones[i]`, relative to uniform.
    A plain loop has one history. A bigram grammar has the start, then one for each phone.
    """

    name: str
    phones: tuple[int, ...]
    log_weights: Array
    scale: float = 1.0

    @classmethod
    def loop(cls, name: str, phones: Sequence[int]) -> Self:
        return cls(name=name, phones=tuple(sorted(map(int, phones))), log_weights=np.zeros((1, len(phones))))

    @property
    def has_history(self) -> bool:
        return len(self.log_weights) > 1

    def entry_scores(self, acoustic_scale: float) -> Floats:
        """What entering a phone adds to a path. The uniform choice is a transition, so it is not scaled."""
        return acoustic_scale * self.scale * self.log_weights - np.log(len(self.phones))

    def same_as(self, other: Self) -> bool:
        return self.phones == other.phones and np.allclose(self.log_weights, other.log_weights)
