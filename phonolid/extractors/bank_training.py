"""Deriving the grammars of a bank."""

from collections.abc import Iterable
from typing import ClassVar, Literal

from pydantic import Field, NonNegativeFloat

from phonolid.core.records import Record
from phonolid.errors import PhonolidError
from phonolid.extractors.bank import Bank
from phonolid.extractors.protocol import ExtractorData, ExtractorSettings
from phonolid.phonotactics.counting.exact import ExactSettings
from phonolid.phonotactics.counting.kinds import AnyCounterSettings
from phonolid.phonotactics.counting.search import FULL_ORDER
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.tokenizers.kinds import AnyGrammarSettings
from phonolid.phonotactics.tokenizers.parent_counts import ParentCounts
from phonolid.phonotactics.tokenizers.untrained import NullGrammarSettings
from phonolid.phonotactics.vectors.selection import RankingByDefault, RankingSettings
from phonolid.phonotactics.vectors.weighting import WeightingSettings

MOST_PAIRED_PHONES = 100

_WINDOW_SECONDS = 60


class BankOptions(Record):
    """The settings of a bank, as they stand among those of a system."""

    grammars: AnyGrammarSettings = Field(
        default=NullGrammarSettings(), description="The recipe for each recogniser's grammars."
    )
    counts: AnyCounterSettings = Field(default=ExactSettings(), description="The counter.")
    count_order: int = Field(default=2, ge=1, le=4, description="N-grams up to this order are counted.")
    grown_from: RankingByDefault = Field(
        default=RankingSettings(), description="Picks the trigrams that 4-grams extend."
    )
    ranked_on: WeightingSettings = Field(
        default=WeightingSettings(),
        description="The vectors whose SVMs rank phones for grammars, and trigrams for 4-grams.",
    )
    prune: NonNegativeFloat = Field(default=0.01, description="Smaller counts in a segment are dropped.")

    def bank(self) -> BankSettings:
        """These settings, without the system's. Unused ones are at their defaults, so that equal banks are shared."""
        bank = self.part(BankSettings)
        return bank if bank.parent() else bank.replaced(ranked_on=WeightingSettings())


class BankSettings(ExtractorSettings, BankOptions):
    """The settings of a bank, whose grammars may be derived from the counts of a parent bank."""

    kind: Literal["bank"] = "bank"
    rule: ClassVar[Literal["bank", "ubm"]] = "bank"

    @property
    def label(self) -> str:
        return f"{self.grammars.kind}-{self.counts.kind}{self.count_order}"

    @property
    def memorises(self) -> bool:
        return self.grammars.order > 1 or self.count_order > FULL_ORDER

    def parent(self) -> BankSettings | None:
        if self.count_order > FULL_ORDER:
            return self.replaced(count_order=FULL_ORDER, grown_from=RankingSettings()).bank()
        if not (derivation := self.grammars.parent()):
            return None
        order = max(2, self.grammars.order)
        return BankOptions(
            grammars=derivation.grammars, counts=derivation.counts, count_order=order, ranked_on=self.ranked_on
        ).bank()

    def fit(self, data: ExtractorData) -> Bank:
        assert data.recogniser
        self._require_room(data.recogniser)
        parent = None
        if data.parent:
            earlier, statistics, labels, classes = data.parent
            assert isinstance(earlier, Bank)
            parent = ParentCounts(earlier.grammars, statistics, labels, classes, self.ranked_on)
        if parent and self.count_order > FULL_ORDER:
            grammars = parent.with_four_grams(self.grown_from)
        else:
            grammars = self.grammars.fit(len(data.recogniser.phones), parent)
        return self.with_grammars(data.recogniser, grammars)

    def with_grammars(self, recogniser: Recogniser, grammars: Iterable[Grammar]) -> Bank:
        """A bank that counts under these grammars as the settings say."""
        return Bank(
            recogniser=recogniser,
            grammars=tuple(grammars),
            counter=self.counts.prepare(),
            acoustic_scale=self.counts.acoustic_scale or recogniser.acoustic_scale,
            count_order=self.count_order,
            least_count=self.prune,
            window_seconds=_WINDOW_SECONDS,
        )

    def _require_room(self, recogniser: Recogniser) -> None:
        """Refuse too many phones for trigram grammars or 4-grams, which keep every pair for every frame of a window."""
        phones = self.grammars.most_phones(len(recogniser.phones))
        if (self.grammars.order > 2 or self.count_order > FULL_ORDER) and phones > MOST_PAIRED_PHONES:
            raise PhonolidError(
                f"Trigram grammars and 4-grams allow {MOST_PAIRED_PHONES} phones in a tokenizer, but those of "
                f"{recogniser.name} have {phones}. Give the grammars a `size`."
            )
