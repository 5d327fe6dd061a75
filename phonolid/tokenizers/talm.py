"""Target-aware language models: grammars that favour the phones that tell one language from the rest."""

from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat

from phonolid.counting import Counter, Exact
from phonolid.grammars.grammar import Grammar
from phonolid.records import Floats, Record
from phonolid.tokenizers.evidence import Evidence
from phonolid.tokenizers.untrained import Null, distinct


class Talm(Record):
    kind: Literal["talm"] = "talm"
    grammar_order: int = Field(default=1, ge=1, le=2, description="1 for unigram grammars, 2 for bigram grammars.")
    grammar_scale: NonNegativeFloat = Field(default=10.0, description="The grammar's weight against the acoustics.")
    derived_from: Counter = Field(default=Exact(), description="The counter behind the discriminative abilities.")

    def earlier(self) -> Null:
        return Null()

    def fit(self, evidence: Evidence) -> list[Grammar]:
        phones = evidence.grammars[0].phones
        by_order = [
            evidence.separation_margins(order).reshape(len(evidence.classes), -1, len(phones))
            for order in range(1, self.grammar_order + 1)
        ]
        # A bigram grammar starts with the unigram's weights.
        weights = (np.vstack([log_weights(d[label]) for d in by_order]) for label in range(len(evidence.classes)))
        return distinct(
            Grammar(name=name, phones=phones, log_weights=own, scale=self.grammar_scale)
            for name, own in zip(evidence.classes, weights, strict=True)
        )


def log_weights(abilities: Floats) -> Floats:
    """Equation 5.3 for each history's row, relative to uniform. Unseen n-grams get the least ability seen."""
    seen = abilities[abilities > 0]
    squares = np.maximum(abilities, seen.min() if seen.size else 1) ** 2
    return np.log(squares / squares.mean(axis=1, keepdims=True))
