"""Target-oriented phone tokenizers: loops over the phones that best tell one language from the rest."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, PositiveInt

from phonolid.counting import Counter, Exact
from phonolid.grammars.grammar import Grammar
from phonolid.records import Floats, Ints, Record
from phonolid.tokenizers.evidence import Evidence
from phonolid.tokenizers.untrained import Null, distinct, require_phones


class Topt(Record):
    kind: Literal["topt"] = "topt"
    size: int = Field(default=20, ge=2, description="Phones in each tokenizer.")
    tokenizers: PositiveInt | Literal["all"] = Field(default=5, description="Kept of the one for each language.")
    ranking: Literal["margin", "information"] = Field(default="margin", description="How phones are ranked.")
    derived_from: Counter = Field(default=Exact(), description="The counter behind the ranking and the merits.")
    choice: Literal["merit", "hamming", "worst", "union"] = Field(
        default="merit", description="How tokenizers are kept. All but `merit` are the papers' controls."
    )

    def earlier(self) -> "Null | Topt":
        """Candidates come from the null grammar's counts. Merits need the candidates' own."""
        if self.tokenizers == "all" or self.choice in ("hamming", "union"):
            return Null()
        return self.model_copy(update={"tokenizers": "all", "choice": "merit"})

    def fit(self, evidence: Evidence) -> list[Grammar]:
        if isinstance(self.earlier(), Null):
            candidates = self._candidates(evidence)
            order = np.argsort(-hamming_distances([g.phones for g in candidates]).sum(axis=1), kind="stable").tolist()
        else:
            candidates = list(evidence.grammars)
            entropies = np.array([evidence.conditional_entropy(k) for k in range(len(candidates))])
            order = rank_by_merit([g.phones for g in candidates], entropies)[:: -1 if self.choice == "worst" else 1]
        if self.choice == "union":
            return [Grammar.loop("union", list({phone for grammar in candidates for phone in grammar.phones}))]
        return candidates if self.tokenizers == "all" else [candidates[k] for k in order[: self.tokenizers]]

    def _candidates(self, evidence: Evidence) -> list[Grammar]:
        abilities = evidence.separation_margins(1) if self.ranking == "margin" else evidence.mutual_information()
        require_phones(self.size, abilities.shape[1])
        best = np.argsort(-abilities, axis=1, kind="stable")[:, : self.size]
        return distinct(Grammar.loop(name, phones) for name, phones in zip(evidence.classes, best, strict=True))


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
