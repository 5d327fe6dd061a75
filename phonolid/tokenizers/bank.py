"""A bank: all the tokenizers of one recogniser, which share one scoring of the acoustics."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat
from scipy.sparse import csr_matrix

from phonolid.audio.layout import Layout
from phonolid.counting import Counter, Exact
from phonolid.counting.search import Search
from phonolid.errors import PhonolidError
from phonolid.grammars.grammar import Grammar
from phonolid.recognisers.gmm import GmmRecogniser
from phonolid.records import Floats, Record, default_kind
from phonolid.tokenizers.talm import Talm
from phonolid.tokenizers.topt import Topt
from phonolid.tokenizers.untrained import Null, RandomSubsets
from phonolid.vectors.statistics import Statistics

WINDOW_SECONDS = 60
MOST_NGRAMS = 50_000_000

GrammarRecipe = Annotated[Null | Topt | RandomSubsets | Talm, Field(discriminator="kind"), default_kind("null")]


class BankSettings(Record):
    grammars: GrammarRecipe = Field(default=Null(), description="The recipe for each recogniser's grammars.")
    counts: Counter = Field(default=Exact(), description="The counter.")
    count_order: int = Field(default=2, ge=1, le=3, description="N-grams up to this order are counted.")
    prune: NonNegativeFloat = Field(default=0.01, description="Smaller counts in a segment are dropped.")

    def earlier(self) -> "BankSettings | None":
        """The bank whose training counts this one's grammars are derived from."""
        if isinstance(self.grammars, Null | RandomSubsets):
            return None
        return BankSettings(grammars=self.grammars.earlier(), counts=self.grammars.derived_from)

    @property
    def memorises(self) -> bool:
        """Whether the grammars have weights enough to remember single training segments."""
        return isinstance(self.grammars, Talm) and self.grammars.grammar_order > 1


class Bank(Record):
    kind: Literal["bank"] = "bank"
    settings: BankSettings
    recogniser: GmmRecogniser
    grammars: tuple[Grammar, ...]

    @property
    def acoustic_scale(self) -> float:
        return self.settings.counts.acoustic_scale or self.recogniser.acoustic_scale

    @cached_property
    def _prepared(self) -> tuple[Callable[[Floats], Floats], Search]:
        """The scorer of just the phones that some grammar uses, and the search over those."""
        used = sorted({phone for grammar in self.grammars for phone in grammar.phones})
        grammars = [g.model_copy(update={"phones": tuple(map(used.index, g.phones))}) for g in self.grammars]
        search = Search(self.recogniser.stay[used], grammars, self.acoustic_scale, self.settings.count_order)
        if (ngrams := sum(sum(search.widths(grammar)) for grammar in grammars)) > MOST_NGRAMS:
            raise PhonolidError(f"A bank may count {MOST_NGRAMS:,} n-grams, not {ngrams:,}. Lower `count_order`.")
        return self.recogniser.scorer(used), search

    @property
    def width(self) -> int:
        return len(self._prepared[1].no_counts())

    def describe(self, column: int) -> tuple[str, tuple[str, ...]]:
        """The tokenizer and the phones behind a column of counts."""
        for grammar in self.grammars:
            for order, width in enumerate(self._prepared[1].widths(grammar), start=1):
                if column < width:
                    positions = np.unravel_index(column, (len(grammar.phones),) * order)
                    name = self.recogniser.name + ("" if len(self.grammars) == 1 else f"/{grammar.name}")
                    return name, tuple(self.recogniser.phones[grammar.phones[i]] for i in positions)
                column -= width
        raise IndexError(column)

    def apply(self, features: Iterable[Floats], layout: Layout) -> Statistics:
        """Count each segment's n-grams, a window at a time."""
        score, search = self._prepared
        seconds: list[float] = []
        closes_segment: deque[bool] = deque()

        def windows() -> Iterator[Floats]:
            for frames in features:
                seconds.append(len(frames) / layout.rate)
                count = max(1, math.ceil(seconds[-1] / WINDOW_SECONDS))
                for number, window in enumerate(np.array_split(frames, count), start=1):
                    closes_segment.append(number == count)
                    yield score(window)

        total = search.no_counts()
        columns, values = [np.zeros(0, np.int32)], [total[:0]]
        for counts in self.settings.counts.count(windows(), search):
            total += counts
            if closes_segment.popleft():
                columns.append(np.flatnonzero(total > self.settings.prune).astype(np.int32))
                values.append(total[columns[-1]])
                total[:] = 0
        row_starts = np.cumsum([len(row) for row in columns])
        matrix = csr_matrix((np.concatenate(values), np.concatenate(columns), row_starts), (len(seconds), len(total)))
        return Statistics.of(matrix, [search.widths(grammar) for grammar in self.grammars], np.array(seconds))
