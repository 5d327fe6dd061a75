"""The recipes for grammars that need no training speech."""

from collections.abc import Iterable
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from phonolid.errors import PhonolidError
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.tokenizers.parent_counts import ParentCounts
from phonolid.phonotactics.tokenizers.protocol import GrammarSettings


class NullGrammarSettings(GrammarSettings):
    """One free loop over all phones."""

    kind: Literal["null"] = "null"

    def fit(self, phones: int, parent: ParentCounts | None) -> list[Grammar]:
        return [Grammar.loop("null", range(phones))]


class RandomSubsetSettings(GrammarSettings):
    """The control for TOPT: subsets of the same size, chosen by chance."""

    kind: Literal["random"] = "random"
    size: int = Field(default=20, ge=2, description="Phones in each tokenizer.")
    tokenizers: PositiveInt = Field(default=5, description="For each recogniser.")
    seed: NonNegativeInt = Field(default=0, description="Of the choice.")

    def most_phones(self, phones: int) -> int:
        return self.size

    def fit(self, phones: int, parent: ParentCounts | None) -> list[Grammar]:
        require_phones(self.size, phones)
        random = np.random.default_rng(self.seed)
        subsets = (random.choice(phones, self.size, replace=False).tolist() for _ in range(self.tokenizers))
        return distinct(Grammar.loop(f"random{number}", subset) for number, subset in enumerate(subsets, 1))


def require_phones(size: int, phones: int) -> None:
    """Refuse subsets of `size` phones if the recogniser has fewer."""
    if size > phones:
        raise PhonolidError(f"`size` asks for {size} phones, but the recogniser has only {phones}.")


def distinct(grammars: Iterable[Grammar]) -> list[Grammar]:
    """The grammars, without those that equal an earlier one. Two languages always give the same grammar twice."""
    kept: list[Grammar] = []
    for grammar in grammars:
        if not any(grammar.same_as(other) for other in kept):
            kept.append(grammar)
    return kept
