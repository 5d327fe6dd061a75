"""Target-aware language models (TALM): grammars that favour the phones that tell one language from the rest."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeFloat

from phonolid.core.records import Floats
from phonolid.phonotactics.counting.exact import ExactSettings
from phonolid.phonotactics.counting.kinds import AnyCounterSettings
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.tokenizers.parent_counts import ParentCounts
from phonolid.phonotactics.tokenizers.protocol import Derivation, GrammarSettings
from phonolid.phonotactics.tokenizers.topt import ToptSettings
from phonolid.phonotactics.tokenizers.untrained import NullGrammarSettings, distinct


class TalmSettings(GrammarSettings):
    """A TALM for each class, over all phones or over those of its TOPT."""

    kind: Literal["talm"] = "talm"
    grammar_order: int = Field(default=1, ge=1, le=3, description="Unigram, bigram or trigram grammars.")
    grammar_scale: NonNegativeFloat = Field(default=10.0, description="The grammar's weight against the acoustics.")
    derived_from: AnyCounterSettings = Field(
        default=ExactSettings(), description="The counter behind the discriminative abilities."
    )
    size: int | None = Field(default=None, ge=2, description="Weigh only each class's TOPT of so many phones.")

    @property
    def order(self) -> int:
        return self.grammar_order

    def most_phones(self, phones: int) -> int:
        return self.size or phones

    def parent(self) -> Derivation:
        subsets = ToptSettings(size=self.size, tokenizers="all", derived_from=self.derived_from) if self.size else None
        return Derivation(subsets or NullGrammarSettings(), self.derived_from)

    def fit(self, phones: int, parent: ParentCounts | None) -> list[Grammar]:
        assert parent
        if not self.size:
            return distinct(self._weighted(parent, 0, parent.classes))
        subsets = enumerate(parent.grammars)
        return [talm for number, topt in subsets for talm in self._weighted(parent, number, [topt.name])]

    def _weighted(self, parent: ParentCounts, tokenizer: int, names: Sequence[str]) -> Iterator[Grammar]:
        """The TALM of each named class, from the counts of one of the parent's tokenizers."""
        phones = parent.grammars[tokenizer].phones
        by_order = [
            parent.separation_margins(order, tokenizer, names).reshape(len(names), -1, len(phones))
            for order in range(1, self.grammar_order + 1)
        ]
        for name, *abilities in zip(names, *by_order, strict=True):
            # A window's first phones have shorter histories, and so the weights of the lower orders.
            weights = np.vstack(list(map(log_weights, abilities)))
            yield Grammar(
                name=name, phones=phones, order=self.grammar_order, log_weights=weights, scale=self.grammar_scale
            )


def log_weights(abilities: Floats) -> Floats:
    """`[history, phone]`: log probabilities relative to uniform, from discriminative abilities of that shape.

    A probability goes with the squared ability (equation 5.3 of the thesis). Unseen n-grams get the least ability seen.
    """
    seen = abilities[abilities > 0]
    squares = np.maximum(abilities, seen.min() if seen.size else 1) ** 2
    return np.log(squares / squares.mean(axis=1, keepdims=True))
