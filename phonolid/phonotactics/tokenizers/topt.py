"""Target-oriented phone tokenizers: loops over the phones that best tell one language from the rest."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from phonolid.core.records import Floats, Ints
from phonolid.phonotactics.counting.exact import ExactSettings
from phonolid.phonotactics.counting.kinds import AnyCounterSettings
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.tokenizers.parent_counts import ParentCounts
from phonolid.phonotactics.tokenizers.protocol import Derivation, GrammarSettings
from phonolid.phonotactics.tokenizers.untrained import NullGrammarSettings, distinct, require_phones


class ToptSettings(GrammarSettings):
    kind: Literal["topt"] = "topt"
    size: int = Field(default=20, ge=2, description="Phones in each tokenizer.")
    tokenizers: PositiveInt | Literal["all"] = Field(default=5, description="Kept of the one for each language.")
    ranking: Literal["margin", "information"] = Field(default="margin", description="How phones are ranked.")
    derived_from: AnyCounterSettings = Field(
        default=ExactSettings(), description="The counter behind the ranking and the merits."
    )
    choice: Literal["merit", "hamming", "worst", "union"] = Field(
        default="merit", description="How tokenizers are kept. All but `merit` are the papers' controls."
    )

    def most_phones(self, phones: int) -> int:
        return self.size

    def parent(self) -> Derivation:
        """Candidates come from the null grammar's counts. Merits need the candidates' own."""
        candidates = self.replaced(tokenizers="all", choice="merit")
        return Derivation(candidates if self._needs_merits else NullGrammarSettings(), self.derived_from)

    @property
    def _needs_merits(self) -> bool:
        return self.tokenizers != "all" and self.choice in ("merit", "worst")

    def fit(self, phones: int, parent: ParentCounts | None) -> list[Grammar]:
        assert parent
        if not self._needs_merits:
            candidates = self._candidates(parent)
            order = np.argsort(-hamming_distances([g.phones for g in candidates]).sum(axis=1), kind="stable").tolist()
        else:
            candidates = list(parent.grammars)
            entropies = np.array([parent.conditional_entropy(k) for k in range(len(candidates))])
            order = rank_by_merit([g.phones for g in candidates], entropies)[:: -1 if self.choice == "worst" else 1]
        if self.choice == "union":
            return [Grammar.loop("union", list({phone for grammar in candidates for phone in grammar.phones}))]
        return candidates if self.tokenizers == "all" else [candidates[k] for k in order[: self.tokenizers]]

    def _candidates(self, parent: ParentCounts) -> list[Grammar]:
        abilities = parent.separation_margins(1) if self.ranking == "margin" else parent.mutual_information()
        require_phones(self.size, abilities.shape[1])
        best = np.argsort(-abilities, axis=1, kind="stable")[:, : self.size]
        return distinct(Grammar.loop(name, phones) for name, phones in zip(parent.classes, best, strict=True))


def hamming_distances(subsets: Sequence[Sequence[int]]) -> Ints:
    return np.array([[len(set(one) ^ set(other)) for other in subsets] for one in subsets])


def rank_by_merit(subsets: Sequence[Sequence[int]], entropies: Floats) -> list[int]:
    """Equations 4.5 to 4.7: mean Hamming distance over entropy.

    The first choice is measured against all other candidates, and each later one against those chosen.
    """
    distances = hamming_distances(subsets)
    chosen: list[int] = []
    for _ in subsets:
        merits = (distances[:, chosen] if chosen else distances).mean(axis=1) / np.maximum(entropies, 1e-9)
        merits[chosen] = -np.inf
        chosen.append(int(merits.argmax()))
    return chosen
