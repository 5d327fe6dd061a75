"""Target-aware language models: grammars that favour the phones that tell one language from the rest."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat

from phonolid.counting import Counter, Exact
from phonolid.grammars.grammar import Grammar
from phonolid.records import Floats, Record
from phonolid.tokenizers.evidence import Evidence
from phonolid.tokenizers.topt import Topt
from phonolid.tokenizers.untrained import Null, distinct


class Talm(Record):
    kind: Literal["talm"] = "talm"
    grammar_order: int = Field(default=1, ge=1, le=3, description="Unigram, bigram or trigram grammars.")
    grammar_scale: NonNegativeFloat = Field(default=10.0, description="The grammar's weight against the acoustics.")
    derived_from: Counter = Field(default=Exact(), description="The counter behind the discriminative abilities.")
    size: int | None = Field(default=None, ge=2, description="Weigh only each class's TOPT of so many phones.")

    def earlier(self) -> Null | Topt:
        return Topt(size=self.size, tokenizers="all", derived_from=self.derived_from) if self.size else Null()

    def fit(self, evidence: Evidence) -> list[Grammar]:
        if not self.size:
            return distinct(self._weighted(evidence, 0, evidence.classes))
        subsets = enumerate(evidence.grammars)
        return [own for number, topt in subsets for own in self._weighted(evidence, number, [topt.name])]

    def _weighted(self, evidence: Evidence, tokenizer: int, names: Sequence[str]) -> Iterator[Grammar]:
        phones = evidence.grammars[tokenizer].phones
        by_order = [
            evidence.separation_margins(order, tokenizer, names).reshape(len(names), -1, len(phones))
            for order in range(1, self.grammar_order + 1)
        ]
        for name, *abilities in zip(names, *by_order, strict=True):
            # A window's first phones have shorter histories, and so the weights of the lower orders.
            weights = np.vstack(list(map(log_weights, abilities)))
            yield Grammar(name=name, phones=phones, log_weights=weights, scale=self.grammar_scale)


def log_weights(abilities: Floats) -> Floats:
    """Equation 5.3 for each history's row, relative to uniform. Unseen n-grams get the least ability seen."""
    seen = abilities[abilities > 0]
    squares = np.maximum(abilities, seen.min() if seen.size else 1) ** 2
    return np.log(squares / squares.mean(axis=1, keepdims=True))
