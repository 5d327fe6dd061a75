"""Expected n-gram counts of one lattice. Each arc is the second phone of its n-grams, and phone -1 is epsilon."""

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints
from phonolid.kaldi.lattices import Lattice
from phonolid.phonotactics.grammars.grammar import Grammar


def expected_counts(lattice: Lattice, grammar: Grammar, order: int) -> list[Floats]:
    """The lattice's tables of expected counts: unigrams, bigrams, trigrams if `order` asks, and any listed 4-grams."""
    size = len(grammar.phones)
    positions = np.full(max(grammar.phones) + 2, -1)
    positions[np.array(grammar.phones) + 1] = np.arange(size)
    start, final_costs, first_arc, labels, costs, targets = lattice
    states, phones = _topological_order(first_arc, targets), positions[labels]
    arcs = states, first_arc, phones, targets, _arc_probabilities(states, final_costs, first_arc, costs, targets)
    before, pairs = _previous_phones(*arcs, start, size)
    counts = [pairs.sum(axis=0), pairs[:size]]
    if order > 2:
        after = _next_phones(*arcs, size, -1, np.zeros((0, size)))
        counts.append(_triples(*arcs, before, after))
    if grammar.four_grams is not None:
        # One third phone at a time, so that the table of all 4-grams is never formed.
        a, b, c, d = np.unravel_index(grammar.four_grams, (size,) * 4)
        counts.append(np.zeros(len(c)))
        for third in np.intersect1d(c, phones):
            ngrams = np.flatnonzero(c == third)
            after_third = _next_phones(*arcs, size, third, after)
            counts[-1][ngrams] = _triples(*arcs, before, after_third)[a[ngrams], b[ngrams], d[ngrams]]
    return counts


@kernel
def _topological_order(first_arc: Ints, targets: Ints) -> Ints:
    """The states, each after all that have an arc to it."""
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
def _arc_probabilities(states: Ints, final_costs: Floats, first_arc: Ints, costs: Floats, targets: Ints) -> Floats:
    """The posterior probability of taking each arc, given its source state."""
    backward, probabilities = -final_costs.astype(np.float64), np.empty(len(costs))
    for state in states[::-1]:
        arcs = range(first_arc[state], first_arc[state + 1])
        for arc in arcs:
            backward[state] = np.logaddexp(backward[state], backward[targets[arc]] - costs[arc])
        for arc in arcs:
            probabilities[arc] = np.exp(backward[targets[arc]] - costs[arc] - backward[state])
    return probabilities


@kernel
def _previous_phones(
    states: Ints, first_arc: Ints, phones: Ints, targets: Ints, probabilities: Floats, start: int, size: int
) -> tuple[Floats, Floats]:
    """The posteriors `[state, last phone]`, and the counts `[last phone, next phone]`.

    A last phone of `size` means that there was none yet.
    """
    before, pairs = np.zeros((len(states), size + 1)), np.zeros((size + 1, size))
    before[start, size] = 1
    for state in states:
        for a in range(size + 1):
            if before[state, a]:
                for arc in range(first_arc[state], first_arc[state + 1]):
                    b, mass = phones[arc], before[state, a] * probabilities[arc]
                    before[targets[arc], b if b >= 0 else a] += mass
                    if b >= 0:
                        pairs[a, b] += mass
    return before, pairs


@kernel
def _next_phones(
    states: Ints,
    first_arc: Ints,
    phones: Ints,
    targets: Ints,
    probabilities: Floats,
    size: int,
    via: int,
    beyond: Floats,
) -> Floats:
    """`[state, phone]`: the probability that this phone comes next.

    If `via` is a phone, it is the probability that `via` comes next and then this phone, and `beyond` must be the
    result for a `via` of -1.
    """
    after = np.zeros((len(states), size))
    for state in states[::-1]:
        for arc in range(first_arc[state], first_arc[state + 1]):
            if phones[arc] < 0 or phones[arc] == via:
                source = after if phones[arc] < 0 else beyond
                for c in range(size):
                    after[state, c] += probabilities[arc] * source[targets[arc], c]
            elif via < 0:
                after[state, phones[arc]] += probabilities[arc]
    return after


@kernel
def _triples(
    states: Ints, first_arc: Ints, phones: Ints, targets: Ints, probabilities: Floats, before: Floats, after: Floats
) -> Floats:
    """The counts `[a, b, c]`, from each arc's phone b with the phones `before` its source and `after` its target."""
    size = after.shape[1]
    counts = np.zeros((size, size, size))
    for state in states:
        for arc in range(first_arc[state], first_arc[state + 1]):
            if phones[arc] >= 0 and after[targets[arc]].any():
                for a in range(size):
                    if before[state, a]:
                        for c in range(size):
                            counts[a, phones[arc], c] += before[state, a] * probabilities[arc] * after[targets[arc], c]
    return counts
