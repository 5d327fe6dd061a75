"""The forward and backward recursions of the exact counter.

Arrays run over phones in their last axis, padded with zeros, and j is the first phone of a vector of lanes. `stay` and
`move` are the probabilities of looping in, and of leaving, each of the three states. `floor` is added to every mass.
"""

from typing import Any

import numpy as np
from numba import njit

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints
from phonolid.core.simd import LANES, aligned, load, splat, store, total


@njit(inline="always")
def forward_step(
    mass: Floats, row: int, j: int, entering: Any, emissions: Floats, t: int, stay: Floats, move: Floats, floor: Any
) -> tuple[Any, Any]:
    """Take the forward `mass[row]` through frame t. Returns its new sum over the states, and the mass that exits."""
    first, middle, last = load(mass, (row, 0, j)), load(mass, (row, 1, j)), load(mass, (row, 2, j))
    last = last * load(stay, (2, j)) + middle * load(move, (1, j))
    middle = middle * load(stay, (1, j)) + first * load(move, (0, j))
    first = first * load(stay, (0, j)) + entering
    first = first * load(emissions, (t, 0, j)) + floor
    middle = middle * load(emissions, (t, 1, j)) + floor
    last = last * load(emissions, (t, 2, j)) + floor
    store(mass, (row, 0, j), first)
    store(mass, (row, 1, j), middle)
    store(mass, (row, 2, j), last)
    return first + middle + last, last * load(move, (2, j))


@njit(inline="always")
def backward_step(
    backward_mass: Floats,
    row: int,
    j: int,
    beyond: Any,
    emissions: Floats,
    t: int,
    stay: Floats,
    move: Floats,
    floor: Any,
) -> Any:
    """Take `backward_mass[row]` through frame t, given the mass `beyond` its exit. Returns the mass of entering."""
    for state in range(2, -1, -1):
        here = load(backward_mass, (row, state, j))
        mass = here * load(stay, (state, j)) + beyond * load(move, (state, j))
        store(backward_mass, (row, state, j), mass * load(emissions, (t, state, j)) + floor)
        beyond = here
    return load(backward_mass, (row, 0, j))


@njit(inline="always")
def gather_emissions(likelihoods: Floats, columns: Ints, width: int) -> Floats:
    """The emissions `[frame, state, phone]` of one grammar's phones."""
    emissions = aligned((len(likelihoods), 3, width), likelihoods.dtype)
    for t in range(len(likelihoods)):
        for state in range(3):
            for phone in range(columns.shape[1]):
                emissions[t, state, phone] = likelihoods[t, np.uintp(columns[state, phone])]
    return emissions


@njit(inline="always")
def _mix(masses: Floats, t: int, weights: Floats, first_row: int, j: int) -> Any:
    """Lanes j onward of `masses[t] @ weights[first_row:]`."""
    mixed = splat(masses[t, 0]) * load(weights, (first_row, j))
    for i in range(1, len(weights) - first_row):
        mixed = mixed + splat(masses[t, i]) * load(weights, (first_row + i, j))
    return mixed


@kernel
def scaled_scores(scores: Floats, scale: Any, least: Any) -> Floats:
    """Each frame's scores less its best, times `scale`, and no lower than `least`."""
    result = np.empty(scores.shape, type(scale))
    for t in range(len(scores)):
        best = scores[t, 0]
        for i in range(scores.shape[1]):
            best = scores[t, i] if scores[t, i] > best else best
        for i in range(scores.shape[1]):
            result[t, i] = max(scale * (scores[t, i] - best), least)
    return result


@kernel
def forward(
    likelihoods: Floats, columns: Ints, stay: Floats, move: Floats, entry: Floats, floor: Any
) -> tuple[Floats, Floats]:
    """The emissions, with each frame's scaling folded in, and the mass that exits each phone at each frame."""
    frames, width, dtype = len(likelihoods), stay.shape[1], likelihoods.dtype
    emissions = gather_emissions(likelihoods, columns, width)
    exits, mass = aligned((frames, width), dtype, False), aligned((1, 3, width), dtype)
    # A 0 and a 1 of the floor's type: literals would turn float32 into float64.
    zero, one = splat(floor - floor), floor / floor
    scale, exiting = one, one
    for t in range(frames):
        frame_mass, leaving = zero, zero
        for j in range(0, width, LANES):
            for state in range(3):
                store(emissions, (t, state, j), load(emissions, (t, state, j)) * splat(scale))
            if t == 0 or len(entry) == 1:
                entering = splat(exiting) * load(entry, (0, j))
            else:
                entering = _mix(exits, t - 1, entry, 1, j)
            phone_mass, phone_exits = forward_step(mass, 0, j, entering, emissions, t, stay, move, splat(floor))
            store(exits, (t, j), phone_exits)
            frame_mass, leaving = frame_mass + phone_mass, leaving + phone_exits
        scale, exiting = one / total(frame_mass), total(leaving)
    return emissions, exits


@kernel
def backward(emissions: Floats, exits: Floats, stay: Floats, move: Floats, precede: Floats, floor: Any) -> Floats:
    """The backward mass of entering each phone at each frame, scaled so that posteriors need no division.

    `precede` is a loop's one row of entry weights, or `[next phone, phone]` of a bigram grammar.
    """
    frames, width = exits.shape
    entries, backward_mass = aligned(exits.shape, exits.dtype, False), aligned((1, 3, width), exits.dtype)
    floors = splat(floor)
    one = floor / floor  # Of the floor's type, as in `forward`.
    onward = one / exits[-1].sum()
    for t in range(frames - 1, -1, -1):
        looping = floors
        for j in range(0, width, LANES):
            plain = t == frames - 1 or len(precede) == 1
            beyond = splat(onward) if plain else _mix(entries, t + 1, precede, 0, j)
            entering = backward_step(backward_mass, 0, j, beyond, emissions, t, stay, move, floors)
            store(entries, (t, j), entering)
            looping = looping + entering * load(precede, (0, j))
        onward = total(looping)
    return entries
