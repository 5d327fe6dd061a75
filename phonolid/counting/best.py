"""Counts of the single best path."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.counting.search import Search, state_columns
from phonolid.grammars.grammar import Grammar
from phonolid.kaldi.monophones import STATES
from phonolid.kernels import kernel
from phonolid.records import Floats, Ints, Record


class Best(Record):
    kind: Literal["best"] = "best"
    acoustic_scale: PositiveFloat = Field(default=1.0, description="A lower scale gives fewer, longer phones.")

    def count(self, windows: Iterable[Floats], search: Search) -> Iterator[Floats]:
        for scores in windows:
            counts = []
            for grammar in search.grammars:
                phones = phone_string(align(scores, search, grammar))
                size = len(grammar.phones)
                counts.append([_ngram_counts(phones, size, n) for n in range(1, search.order + 1)])
            yield search.join(counts)


def align(scores: Floats, search: Search, grammar: Grammar) -> Ints:
    """The best path's state at each frame: 3i + k is state k of the grammar's phone i."""
    if len(scores) < STATES:
        return np.zeros(0, np.int64)
    stay = np.ascontiguousarray(search.stay[list(grammar.phones)].T, np.float64)
    entry = grammar.entry_scores(search.acoustic_scale)
    columns = state_columns(grammar.phones)
    return _viterbi(scores, columns, search.acoustic_scale, np.log(stay), np.log1p(-stay), entry)


def phone_string(states: Ints) -> Ints:
    entered = (states % STATES == 0) & (np.diff(states, prepend=-1) != 0)
    return states[entered] // STATES


def _ngram_counts(phones: Ints, size: int, order: int) -> Floats:
    starts = max(0, len(phones) - order + 1)
    codes = np.ravel_multi_index([phones[k : k + starts] for k in range(order)], (size,) * order)
    return np.bincount(codes, minlength=size**order).astype(np.float32)


@kernel
def _viterbi(scores: Floats, columns: Ints, scale: float, stay: Floats, move: Floats, entry: Floats) -> Ints:
    frames, size = len(scores), columns.shape[1]
    best = np.full((3, size), -np.inf)
    moved = np.empty((frames, 3, size), np.bool_)
    exits = np.empty((frames, size))
    entering = entry[0].copy()
    for t in range(frames):
        for state in range(2, -1, -1):
            for phone in range(size):
                staying = best[state, phone] + stay[state, phone]
                moving = best[state - 1, phone] + move[state - 1, phone] if state else entering[phone]
                moved[t, state, phone] = moving > staying
                best[state, phone] = max(moving, staying) + scale * scores[t, columns[state, phone]]
        leaving = -np.inf
        for phone in range(size):
            exits[t, phone] = best[2, phone] + move[2, phone]
            leaving = max(leaving, exits[t, phone])
        for phone in range(size):
            entering[phone] = leaving + entry[0, phone] if len(entry) == 1 else -np.inf
        for before in range(len(entry) - 1):
            for phone in range(size):
                entering[phone] = max(entering[phone], exits[t, before] + entry[before + 1, phone])

    states = np.empty(frames, np.int64)
    state, phone = 2, int(exits[-1].argmax())
    for t in range(frames - 1, -1, -1):
        states[t] = 3 * phone + state
        if t and moved[t, state, phone]:
            if state == 0:
                phone = int((exits[t - 1] if len(entry) == 1 else exits[t - 1] + entry[1:, phone]).argmax())
            state = (state - 1) % 3
    return states
