"""A bank: all the tokenizers of one recogniser, which share one scoring of the acoustics."""

import collections
import math
from collections.abc import Iterable, Iterator
from functools import cached_property, reduce
from itertools import groupby
from typing import Literal

import numpy as np
from scipy.sparse import csr_matrix

from phonolid.core.records import Floats, Ints
from phonolid.core.statistics import Statistics, column_orders
from phonolid.errors import PhonolidError
from phonolid.extractors.protocol import Extractor
from phonolid.features.frame_format import FrameFormat
from phonolid.phonotactics.counting.kinds import AnyCounter
from phonolid.phonotactics.counting.search import FULL_ORDER, Search
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.scorer import Scorer

MOST_NGRAMS = 50_000_000

_TOP_PHONES = 50


class Bank(Extractor):
    """Counts n-grams up to `count_order` under each grammar, in windows of at most `window_seconds`.

    A segment's counts that are not above `least_count` are dropped.
    """

    kind: Literal["bank"] = "bank"
    recogniser: Recogniser
    grammars: tuple[Grammar, ...]
    counter: AnyCounter
    acoustic_scale: float
    count_order: int
    least_count: float
    window_seconds: float

    @cached_property
    def _prepared(self) -> tuple[Scorer, Search]:
        """The scorer of just the phones that some grammar uses, and the search over those."""
        used = sorted({phone for grammar in self.grammars for phone in grammar.phones})
        grammars = [grammar.replaced(phones=tuple(map(used.index, grammar.phones))) for grammar in self.grammars]
        search = Search(self.recogniser.self_loops[used], grammars, self.acoustic_scale, self.count_order)
        if (ngrams := sum(sum(search.widths(grammar)) for grammar in grammars)) > MOST_NGRAMS:
            raise PhonolidError(f"A bank may count {MOST_NGRAMS:,} n-grams, not {ngrams:,}. Lower `count_order`.")
        return self.recogniser.scorer(used), search

    @cached_property
    def width(self) -> int:
        """The number of columns of counts."""
        return self._prepared[1].width

    def orders(self) -> Ints:
        """The order of each column of counts."""
        return column_orders(map(self._prepared[1].widths, self.grammars))

    def phone_origins(self) -> dict[str, collections.Counter[str]]:
        """For each grammar, how many of its most favoured phones each member of a concatenated recogniser gave."""
        origins = np.array(self.recogniser.origins)
        null = Grammar.loop("null", range(len(self.recogniser.phones)))
        if not origins.size or all(grammar.order == 1 and grammar.same_as(null) for grammar in self.grammars):
            return {}
        by_grammar = {}
        for grammar in self.grammars:
            favoured = np.take(grammar.phones, np.argsort(-grammar.log_weights[0])[:_TOP_PHONES])
            by_grammar[grammar.name] = collections.Counter(origins[favoured].tolist())
        return by_grammar

    def describe(self, column: int) -> tuple[str, tuple[str, ...]]:
        """The tokenizer and the phones behind a column of counts."""
        for grammar in self.grammars:
            for order, width in enumerate(self._prepared[1].widths(grammar), start=1):
                if column < width:
                    code = column if order <= FULL_ORDER or grammar.four_grams is None else grammar.four_grams[column]
                    positions = np.unravel_index(code, (len(grammar.phones),) * order)
                    name = self.recogniser.name + ("" if len(self.grammars) == 1 else f"/{grammar.name}")
                    return name, tuple(self.recogniser.phones[grammar.phones[i]] for i in positions)
                column -= width
        raise IndexError(column)

    def apply(self, features: Iterable[Floats], frame_format: FrameFormat) -> Statistics:
        score, search = self._prepared
        seconds: list[float] = []
        segment_of_window: list[int] = []

        def scored_windows() -> Iterator[Floats]:
            for segment, frames in enumerate(map(frame_format.without_padding, features)):
                seconds.append(len(frames) / frame_format.rate)
                windows = max(1, math.ceil(seconds[-1] / self.window_seconds))
                for window in np.array_split(frames, windows):
                    segment_of_window.append(segment)
                    yield score(window)

        # A counter may read windows ahead, but it yields in order, so each one's segment is known by then.
        by_window = enumerate(self.counter.count(scored_windows(), search))
        columns: list[Ints] = [np.zeros(0, np.int32)]
        values: list[Floats] = [np.zeros(0, np.float32)]
        for _, segment_windows in groupby(by_window, lambda numbered: segment_of_window[numbered[0]]):
            total = reduce(np.add, (counts for _, counts in segment_windows))
            kept = np.flatnonzero(total > self.least_count)
            columns.append(kept.astype(np.int32))
            values.append(total.take(kept))
        row_starts = np.cumsum([len(row) for row in columns])
        matrix = csr_matrix((np.concatenate(values), np.concatenate(columns), row_starts), (len(seconds), self.width))
        return Statistics.of(matrix, [search.widths(grammar) for grammar in self.grammars], np.array(seconds))
