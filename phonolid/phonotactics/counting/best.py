"""Counts of the single best path."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints
from phonolid.core.topology import STATES
from phonolid.phonotactics.counting.protocol import Counter, CounterSettings
from phonolid.phonotactics.counting.search import FULL_ORDER, Search, state_columns
from phonolid.phonotactics.grammars.grammar import Grammar


class BestPathSettings(CounterSettings):
    """The settings of the best-path counter."""

    kind: Literal["best"] = "best"
    acoustic_scale: PositiveFloat = Field(default=1.0, description="A lower scale gives fewer, longer phones.")

    def prepare(self) -> BestPathCounter:
        return BestPathCounter()


class BestPathCounter(Counter):
    """Counts the n-grams of each grammar's Viterbi path."""

    kind: Literal["best"] = "best"

    def count(self, windows: Iterable[Floats], search: Search) -> Iterator[Floats]:
        for scores in windows:
            by_grammar = []
            for grammar in search.grammars:
                phones = phone_string(align(scores, search, grammar))
                by_grammar.append(_ngram_counts(phones, grammar, search.order))
            yield search.join(by_grammar)


def align(scores: Floats, search: Search, grammar: Grammar) -> Ints:
    """The best path's state at each frame: 3i + k is state k of the grammar's phone i."""
    if len(scores) < STATES:
        return np.zeros(0, np.int64)
    # A node is the HMM of the last phone of a history.
    size = len(grammar.phones)
    nodes = np.resize(grammar.phones, max(size, len(grammar.log_weights) - 1))
    stay = np.ascontiguousarray(search.self_loops[nodes].T, np.float64)
    columns, entry = state_columns(nodes.tolist()), grammar.entry_scores(search.acoustic_scale)
    # The start has no node, so node n is history n + 1.
    successors = grammar.successors() - 1
    path = _viterbi(scores, columns, search.acoustic_scale, np.log(stay), np.log1p(-stay), entry, successors)
    return path % (STATES * size)


def phone_starts(states: Ints) -> Ints:
    """The frames at which an alignment of states enters a phone."""
    return np.flatnonzero((states % STATES == 0) & (np.diff(states, prepend=-1) != 0))


def phone_string(states: Ints) -> Ints:
    """The phones that an alignment of states passes through, in order."""
    return states[phone_starts(states)] // STATES


def _ngram_counts(phones: Ints, grammar: Grammar, order: int) -> list[Floats]:
    size, tables = len(grammar.phones), []
    for n in range(1, order + 1):
        starts = max(0, len(phones) - n + 1)
        codes = np.ravel_multi_index([phones[k : k + starts] for k in range(n)], (size,) * n)
        if n > FULL_ORDER and (listed := grammar.four_grams) is not None:
            tables.append(np.bincount(np.searchsorted(listed, codes[np.isin(codes, listed)]), minlength=len(listed)))
        else:
            tables.append(np.bincount(codes, minlength=size**n))
    return [table.astype(np.float32) for table in tables]


@kernel
def _viterbi(
    scores: Floats, columns: Ints, scale: float, stay: Floats, move: Floats, entry: Floats, successors: Ints
) -> Ints:
    """The best path, as 3 * node + state at each frame. `stay`, `move` and `entry` are log weights."""
    frames, nodes, size = len(scores), columns.shape[1], entry.shape[1]
    best = np.full((3, nodes), -np.inf)
    moved = np.empty((frames, 3, nodes), np.bool_)
    exits = np.empty((frames, nodes))
    entering = np.full(nodes, -np.inf)
    entering[:size] = entry[0]
    for t in range(frames):
        for state in range(2, -1, -1):
            for node in range(nodes):
                staying = best[state, node] + stay[state, node]
                moving = best[state - 1, node] + move[state - 1, node] if state else entering[node]
                moved[t, state, node] = moving > staying
                best[state, node] = max(moving, staying) + scale * scores[t, columns[state, node]]
        leaving = -np.inf
        for node in range(nodes):
            exits[t, node] = best[2, node] + move[2, node]
            leaving = max(leaving, exits[t, node])
        for node in range(nodes):
            entering[node] = leaving + entry[0, node] if len(entry) == 1 else -np.inf
        for before in range(len(entry) - 1):
            onward = entering[successors[before + 1] :]
            for phone in range(size):
                onward[phone] = max(onward[phone], exits[t, before] + entry[before + 1, phone])

    states = np.empty(frames, np.int64)
    state, node = 2, int(exits[-1].argmax())
    for t in range(frames - 1, -1, -1):
        states[t] = 3 * node + state
        if t and moved[t, state, node]:
            if state == 0 and len(entry) == 1:
                node = int(exits[t - 1].argmax())
            elif state == 0:
                leads_here = successors[1:] == node - node % size
                node = int(np.where(leads_here, exits[t - 1] + entry[1:, node % size], -np.inf).argmax())
            state = (state - 1) % 3
    return states
