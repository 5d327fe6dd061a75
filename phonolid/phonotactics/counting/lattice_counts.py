"""Expected n-gram counts of one lattice. Each arc is the second phone of its n-grams, and phone -1 is epsilon."""

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints
from phonolid.kaldi.lattices import Lattice
from phonolid.phonotactics.grammars.grammar import Grammar


def expected_counts(lattice: Lattice, grammar: Grammar, order: int) -> list[Floats]:
    size = len(grammar.phones)
    positions = np.full(max(grammar.phones) + 2, -1)
    positions[np.array(grammar.phones) + 1] = np.arange(size)
    start, final_costs, first_arc, labels, costs, targets = lattice
    states, phones = _topological_order(first_arc, targets), positions[labels]
    arcs = states, first_arc, phones, targets, _chances(states, final_costs, first_arc, costs, targets)
    before, pairs = _behind(*arcs, start, size)
    counts = [pairs.sum(axis=0), pairs[:size]]
    if order > 2:
        after = _ahead(*arcs, size, -1, np.zeros((0, size)))
        counts.append(_triples(*arcs, before, after))
    if grammar.four_grams is not None:
        # One third phone at a time, so that the table of all 4-grams is never formed.
        a, b, c, d = np.unravel_index(grammar.four_grams, (size,) * 4)
        counts.append(np.zeros(len(c)))
        for third in np.intersect1d(c, phones):
            own = np.flatnonzero(c == third)
            counts[-1][own] = _triples(*arcs, before, _ahead(*arcs, size, third, after))[a[own], b[own], d[own]]
    return counts


@kernel
def _topological_order(first_arc: Ints, targets: Ints) -> Ints:
    waiting = np.zeros(len(first_arc) - 1, np.int64)
    for target in targets:
        waiting[target] += 1
    states = np.empty(len(waiting), np.int64)
    roots = np.flatnonzero(waiting == 0)
    states[: len(roots)] = roots
    found = len(roots)
    for i in range(len(states)):
        for target in targets[first_arc[states[i]] : first_arc[states[i] + 1]]:
            waiting[target] -= 1
            if waiting[target] == 0:
                states[found] = target
                found += 1
    return states


@kernel
def _chances(states: Ints, final_costs: Floats, first_arc: Ints, costs: Floats, targets: Ints) -> Floats:
    """Of taking each arc, from its source."""
    backward, chances = -final_costs.astype(np.float64), np.empty(len(costs))
    for state in states[::-1]:
        arcs = range(first_arc[state], first_arc[state + 1])
        for arc in arcs:
            backward[state] = np.logaddexp(backward[state], backward[targets[arc]] - costs[arc])
        for arc in arcs:
            chances[arc] = np.exp(backward[targets[arc]] - costs[arc] - backward[state])
    return chances


@kernel
def _behind(
    states: Ints, first_arc: Ints, phones: Ints, targets: Ints, chances: Floats, start: int, size: int
) -> tuple[Floats, Floats]:
    """By the last phone, or "none yet" at `size`: the posterior of each state, and the count of each next phone."""
    before, pairs = np.zeros((len(states), size + 1)), np.zeros((size + 1, size))
    before[start, size] = 1
    for state in states:
        for a in range(size + 1):
            for arc in range(first_arc[state], first_arc[state + 1] if before[state, a] else 0):
                b, mass = phones[arc], before[state, a] * chances[arc]
                before[targets[arc], b if b >= 0 else a] += mass
                if b >= 0:
                    pairs[a, b] += mass
    return before, pairs


@kernel
def _ahead(
    states: Ints, first_arc: Ints, phones: Ints, targets: Ints, chances: Floats, size: int, via: int, beyond: Floats
) -> Floats:
    """`[state, phone]`: the chance that it comes next. Or that `via` does, and then it, with the chances `beyond`."""
    after = np.zeros((len(states), size))
    for state in states[::-1]:
        for arc in range(first_arc[state], first_arc[state + 1]):
            if phones[arc] < 0 or phones[arc] == via:
                source = after if phones[arc] < 0 else beyond
                for c in range(size):
                    after[state, c] += chances[arc] * source[targets[arc], c]
            elif via < 0:
                after[state, phones[arc]] += chances[arc]
    return after


@kernel
def _triples(
    states: Ints, first_arc: Ints, phones: Ints, targets: Ints, chances: Floats, before: Floats, after: Floats
) -> Floats:
    size = after.shape[1]
    counts = np.zeros((size, size, size))
    for state in states:
        for arc in range(first_arc[state], first_arc[state + 1]):
            if phones[arc] >= 0 and after[targets[arc]].any():
                for a in range(size):
                    for c in range(size if before[state, a] else 0):
                        counts[a, phones[arc], c] += before[state, a] * chances[arc] * after[targets[arc], c]
    return counts
