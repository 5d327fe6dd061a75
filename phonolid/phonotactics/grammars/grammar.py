"""A grammar: which phones a tokenizer may decode, and how much it favours each."""

from collections.abc import Sequence
from typing import Self

import numpy as np
from pydantic import model_validator

from phonolid.core.records import Array, Floats, Ints, Record


class Choice(Record):
    """Why a TOPT has its phones: they are `ranked` by their `abilities`, and it was kept for any `merit`."""

    ranked: tuple[int, ...]
    abilities: tuple[float, ...]
    merit: float | None = None


class Grammar(Record):
    """A deterministic acceptor whose states are histories, all of them final.

    `log_weights[history, i]` is the log probability of `phones[i]`, relative to uniform.
    A plain loop has one history. A bigram grammar has the start, then one for each phone, and a
    trigram grammar then one for each pair. `four_grams` has the 4-grams to count, as rising flat indices.
    """

    name: str
    phones: tuple[int, ...]
    order: int
    log_weights: Array
    scale: float = 1.0
    four_grams: Array | None = None
    choice: Choice | None = None

    @classmethod
    def loop(cls, name: str, phones: Sequence[int]) -> Self:
        """The plain loop over these phones, in which all are equally likely."""
        return cls(name=name, phones=tuple(sorted(map(int, phones))), order=1, log_weights=np.zeros((1, len(phones))))

    @model_validator(mode="after")
    def _has_weights_for_each_history(self) -> Self:
        histories = sum(len(self.phones) ** length for length in range(self.order))
        if self.log_weights.shape != (histories, len(self.phones)):
            raise ValueError(f"a grammar of order {self.order} needs weights for {histories} histories")
        return self

    def successors(self) -> Ints:
        """Each history's first successor: above order 1, entering `phones[i]` leads to `successors[history] + i`."""
        size, histories = len(self.phones), np.arange(len(self.log_weights))
        last_phones = (histories - 1) % size
        leads_to_pair = (histories > 0) & (self.order > 2)
        return np.where(leads_to_pair, 1 + size + last_phones * size, 1)

    def entry_scores(self, acoustic_scale: float) -> Floats:
        """`[history, i]`: what entering `phones[i]` adds to a path's log score.

        The uniform choice is a transition, so it is not scaled.
        """
        return acoustic_scale * self.scale * self.log_weights - np.log(len(self.phones))

    def same_as(self, other: Self) -> bool:
        """Whether the two have the same phones and, but for rounding, the same weights."""
        return self.phones == other.phones and np.allclose(self.log_weights, other.log_weights)
