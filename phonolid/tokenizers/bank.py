"""A bank: all the tokenizers of one recogniser, which share one scoring of the acoustics."""

import collections
import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat
from scipy.sparse import csr_matrix

from phonolid.audio.layout import Layout
from phonolid.counting import Counter, Exact
from phonolid.counting.search import FULL_ORDER, Search
from phonolid.errors import PhonolidError
from phonolid.grammars.grammar import Grammar
from phonolid.recognisers.recogniser import Recogniser
from phonolid.recognisers.scorer import Scorer
from phonolid.records import Floats, Ints, Record, default_kind
from phonolid.tokenizers.evidence import Evidence
from phonolid.tokenizers.talm import Talm
from phonolid.tokenizers.topt import Topt
from phonolid.tokenizers.untrained import Null, RandomSubsets
from phonolid.vectors.selection import Ranking, RankingByDefault
from phonolid.vectors.statistics import Statistics, column_orders
from phonolid.vectors.weighting import Weighting

WINDOW_SECONDS = 60
MOST_NGRAMS = 50_000_000
MOST_PAIRED_PHONES = 100
_TOP_PHONES = 50

GrammarRecipe = Annotated[Null | Topt | RandomSubsets | Talm, Field(discriminator="kind"), default_kind("null")]


class BankSettings(Record):
    grammars: GrammarRecipe = Field(default=Null(), description="The recipe for each recogniser's grammars.")
    counts: Counter = Field(default=Exact(), description="The counter.")
    count_order: int = Field(default=2, ge=1, le=4, description="N-grams up to this order are counted.")
    grown_from: RankingByDefault = Field(default=Ranking(), description="Picks the trigrams that 4-grams extend.")
    ranked_on: Weighting = Field(
        default=Weighting(), description="The vectors whose SVMs rank phones for grammars, and trigrams for 4-grams."
    )
    prune: NonNegativeFloat = Field(default=0.01, description="Smaller counts in a segment are dropped.")

    def earlier(self) -> "BankSettings | None":
        """The bank whose training counts this one's grammars are derived from."""
        if self.count_order > FULL_ORDER:
            return self.model_copy(update={"count_order": FULL_ORDER, "grown_from": Ranking()})
        if isinstance(self.grammars, Null | RandomSubsets):
            return None
        order = max(2, self._grammar_order)
        grammars, counts = self.grammars.earlier(), self.grammars.derived_from
        return BankSettings(grammars=grammars, counts=counts, count_order=order, ranked_on=self.ranked_on)

    def derive(self, recogniser: Recogniser, evidence: Evidence | None) -> "Bank":
        """`evidence` has the counts of the earlier bank."""
        if evidence and self.count_order > FULL_ORDER:
            grammars = evidence.with_four_grams(self.grown_from)
        elif isinstance(self.grammars, Null | RandomSubsets):
            grammars = self.grammars.make(len(recogniser.phones))
        else:
            assert evidence
            grammars = self.grammars.fit(evidence)
        return Bank(settings=self, recogniser=recogniser, grammars=tuple(grammars))

    @property
    def memorises(self) -> bool:
        """Whether the grammars have weights or lists enough to remember single training segments."""
        return self._grammar_order > 1 or self.count_order > FULL_ORDER

    def require_room(self, recogniser: Recogniser) -> None:
        """Trigram grammars and 4-grams keep every pair of phones in memory, for every frame of a window."""
        phones = getattr(self.grammars, "size", None) or len(recogniser.phones)
        if (self._grammar_order > 2 or self.count_order > FULL_ORDER) and phones > MOST_PAIRED_PHONES:
            raise PhonolidError(
                f"Trigram grammars and 4-grams allow {MOST_PAIRED_PHONES} phones in a tokenizer, but those of "
                f"{recogniser.name} have {phones}. Give the grammars a `size`."
            )

    @property
    def _grammar_order(self) -> int:
        return self.grammars.grammar_order if isinstance(self.grammars, Talm) else 1


class Bank(Record):
    kind: Literal["bank"] = "bank"
    settings: BankSettings
    recogniser: Recogniser
    grammars: tuple[Grammar, ...]

    @property
    def acoustic_scale(self) -> float:
        return self.settings.counts.acoustic_scale or self.recogniser.acoustic_scale

    @cached_property
    def _prepared(self) -> tuple[Scorer, Search]:
        """The scorer of just the phones that some grammar uses, and the search over those."""
        used = sorted({phone for grammar in self.grammars for phone in grammar.phones})
        grammars = [g.model_copy(update={"phones": tuple(map(used.index, g.phones))}) for g in self.grammars]
        search = Search(self.recogniser.stay[used], grammars, self.acoustic_scale, self.settings.count_order)
        if (ngrams := sum(sum(search.widths(grammar)) for grammar in grammars)) > MOST_NGRAMS:
            raise PhonolidError(f"A bank may count {MOST_NGRAMS:,} n-grams, not {ngrams:,}. Lower `count_order`.")
        return self.recogniser.scorer(used), search

    @cached_property
    def width(self) -> int:
        return len(self._prepared[1].no_counts())

    def orders(self) -> Ints:
        """The order of each column of counts."""
        return column_orders(map(self._prepared[1].widths, self.grammars))

    def phone_origins(self) -> dict[str, collections.Counter[str]]:
        """For a lumped recogniser: which members each grammar's most favoured phones come from."""
        if not self.recogniser.origins or isinstance(self.settings.grammars, Null):
            return {}
        origins = np.array(self.recogniser.origins)
        favoured = {g.name: np.take(g.phones, np.argsort(-g.log_weights[0])[:_TOP_PHONES]) for g in self.grammars}
        return {name: collections.Counter(origins[phones].tolist()) for name, phones in favoured.items()}

    def describe(self, column: int) -> tuple[str, tuple[str, ...]]:
        """The tokenizer and the phones behind a column of counts."""
        for grammar in self.grammars:
            for order, width in enumerate(self._prepared[1].widths(grammar), start=1):
                if column < width:
                    code = column if order <= FULL_ORDER or grammar.listed is None else grammar.listed[column]
                    positions = np.unravel_index(code, (len(grammar.phones),) * order)
                    name = self.recogniser.name + ("" if len(self.grammars) == 1 else f"/{grammar.name}")
                    return name, tuple(self.recogniser.phones[grammar.phones[i]] for i in positions)
                column -= width
        raise IndexError(column)

    def apply(self, features: Iterable[Floats], layout: Layout) -> Statistics:
        """Count each segment's n-grams, a window at a time."""
        score, search = self._prepared
        seconds: list[float] = []
        closes_segment: collections.deque[bool] = collections.deque()

        def windows() -> Iterator[Floats]:
            for frames in features:
                seconds.append(len(frames) / layout.rate)
                count = max(1, math.ceil(seconds[-1] / WINDOW_SECONDS))
                for number, window in enumerate(np.array_split(frames, count), start=1):
                    closes_segment.append(number == count)
                    yield score(window)

        columns = [np.zeros(0, np.int32)]
        values: list[Floats] = [np.zeros(0, np.float32)]
        earlier: Floats | None = None
        for counts in self.settings.counts.count(windows(), search):
            total = counts if earlier is None else earlier + counts
            earlier = None if closes_segment.popleft() else total
            if earlier is None:
                kept = np.flatnonzero(total > self.settings.prune)
                columns.append(kept.astype(np.int32))
                values.append(total.take(kept))
        row_starts = np.cumsum([len(row) for row in columns])
        matrix = csr_matrix((np.concatenate(values), np.concatenate(columns), row_starts), (len(seconds), self.width))
        return Statistics.of(matrix, [search.widths(grammar) for grammar in self.grammars], np.array(seconds))
