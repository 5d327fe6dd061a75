"""Target-oriented phone tokenizers (TOPT): loops over the phones that best tell one language from the rest."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from phonolid.core.records import Floats, Ints
from phonolid.phonotactics.counting.exact import ExactSettings
from phonolid.phonotactics.counting.kinds import AnyCounterSettings
from phonolid.phonotactics.grammars.grammar import Choice, Grammar
from phonolid.phonotactics.tokenizers.parent_counts import ParentCounts, Ranking
from phonolid.phonotactics.tokenizers.protocol import Derivation, GrammarSettings
from phonolid.phonotactics.tokenizers.untrained import NullGrammarSettings, distinct, require_phones


class ToptSettings(GrammarSettings):
    """A candidate TOPT for each class, of which some or all are kept."""

    kind: Literal["topt"] = "topt"
    size: int = Field(default=20, ge=2, description="Phones in each tokenizer.")
    tokenizers: PositiveInt | Literal["all"] = Field(default=5, description="Kept of the one for each language.")
    ranking: Ranking = Field(default="margin", description="How phones are ranked.")
    derived_from: AnyCounterSettings = Field(
        default=ExactSettings(), description="The counter behind the ranking and the merits."
    )
    choice: Literal["merit", "hamming", "worst", "union"] = Field(
        default="merit", description="How tokenizers are kept. All but `merit` are the papers' controls."
    )

    def most_phones(self, phones: int) -> int:
        return self.size

    def parent(self) -> Derivation:
        """The null grammar's counts, which give the candidates, or the candidates' counts where merits are needed."""
        candidates = self.replaced(tokenizers="all", choice="merit")
        return Derivation(candidates if self._needs_merits else NullGrammarSettings(), self.derived_from)

    @property
    def _needs_merits(self) -> bool:
        return self.tokenizers != "all" and self.choice in ("merit", "worst")

    def fit(self, phones: int, parent: ParentCounts | None) -> list[Grammar]:
        assert parent
        if not self._needs_merits:
            candidates = self._candidates(parent)
            distances = hamming_distances([grammar.phones for grammar in candidates])
            ranked = np.argsort(-distances.sum(axis=1), kind="stable").tolist()
        else:
            candidates = list(parent.grammars)
            entropies = np.array([parent.conditional_entropy(number) for number in range(len(candidates))])
            merits = rank_by_merit([grammar.phones for grammar in candidates], entropies)
            candidates = [_with_merit(grammar, merits[number]) for number, grammar in enumerate(candidates)]
            ranked = list(merits)
            if self.choice == "worst":
                ranked.reverse()
        if self.choice == "union":
            return [Grammar.loop("union", list({phone for grammar in candidates for phone in grammar.phones}))]
        return candidates if self.tokenizers == "all" else [candidates[number] for number in ranked[: self.tokenizers]]

    def _candidates(self, parent: ParentCounts) -> list[Grammar]:
        abilities = parent.abilities(self.ranking)
        require_phones(self.size, abilities.shape[1])
        candidates = []
        for name, of_class in zip(parent.classes, abilities, strict=True):
            best = np.argsort(-of_class, kind="stable")[: self.size]
            choice = Choice(ranked=best.tolist(), abilities=of_class[best].tolist())
            candidates.append(Grammar.loop(name, best.tolist()).replaced(choice=choice))
        return distinct(candidates)


def _with_merit(grammar: Grammar, merit: float) -> Grammar:
    return grammar.replaced(choice=grammar.choice and grammar.choice.replaced(merit=merit))


def hamming_distances(subsets: Sequence[Sequence[int]]) -> Ints:
    """`[subset, subset]`: the number of phones that are in only one of the two."""
    return np.array([[len(set(one) ^ set(other)) for other in subsets] for one in subsets])


def rank_by_merit(subsets: Sequence[Sequence[int]], entropies: Floats) -> dict[int, float]:
    """The numbers of the subsets, best first, each with its merit: its mean Hamming distance over its entropy.

    These are equations 4.5 to 4.7 of the thesis. The first choice is measured against all other candidates, and each
    later one against those chosen.
    """
    distances = hamming_distances(subsets)
    chosen: dict[int, float] = {}
    for _ in subsets:
        merits = (distances[:, list(chosen)] if chosen else distances).mean(axis=1) / np.maximum(entropies, 1e-9)
        merits[list(chosen)] = -np.inf
        chosen[int(merits.argmax())] = float(merits.max())
    return chosen
