"""The n-gram counts of a loop, as products over time of its forward and backward masses."""

from typing import Any

import numpy as np
from numba import njit

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats
from phonolid.core.simd import LANES, TILE_ROWS, aligned, load, product, splat, store, tiled

# So many frames of so many pairs of phones stay in the cache.
_BLOCK_FRAMES, _BLOCK_PAIRS = 32, 420


@kernel
def _widened(masses: Floats, width: int) -> Floats:
    """An aligned copy of `masses[frame, phone]`, cut or padded to this width."""
    result = aligned((len(masses), width), masses.dtype)
    for t in range(len(masses)):
        for phone in range(min(width, masses.shape[1])):
            result[t, phone] = masses[t, phone]
    return result


@kernel
def pairs(exits: Floats, entries: Floats, entry: Floats, follow: Floats) -> tuple[Floats, Floats, float]:
    """Unigram and bigram counts, and the posterior of starting at all, which is 1 if nothing was lost."""
    size, dtype = len(follow), exits.dtype
    rows, columns = tiled(size, size)
    sums = aligned((rows, columns), dtype)
    for start in range(1, len(exits), _BLOCK_FRAMES):
        end = start + _BLOCK_FRAMES
        product(_widened(exits[start - 1 : end], rows).T, _widened(entries[start:end], columns), sums, True)
    unigrams, bigrams = np.empty(size, dtype), np.empty((size, size), dtype)
    for b in range(size):
        unigrams[b] = entry[0, b] * entries[0, b]
    start_posterior = unigrams.sum()
    for a in range(size):
        for b in range(size):
            bigrams[a, b] = follow[a, b] * sums[a, b]
            unigrams[b] += bigrams[a, b]
    return unigrams, bigrams, float(start_posterior)


@kernel
def triples(
    emissions: Floats,
    exits: Floats,
    entries: Floats,
    stay: Floats,
    move: Floats,
    follow: Floats,
    floor: Any,
    out: Floats,
) -> None:
    """Trigram counts: the mass that exits b having come from a, times that of entering c, summed over frames.

    Masses are kept in `units` in which a move weighs as much as a stay. That halves the work of a step.
    """
    (frames, width), size, dtype = exits.shape, len(follow), exits.dtype
    floors, units, staying = aligned((1, 3, width), dtype), np.ones(size, dtype), aligned(emissions.shape, dtype, False)
    for state in range(3):
        for b in range(size):
            floors[0, state, b] = floor * stay[state, b] / units[b]
            units[b] *= move[state, b] / stay[state, b]
        for t in range(frames):
            for j in range(0, width, LANES):
                store(staying, (t, state, j), load(emissions, (t, state, j)) * load(stay, (state, j)))
    rows, _ = tiled(size, 0)
    sources, following = _widened(exits, rows), _widened(entries, rows)
    mass, counts = aligned((rows, 3, width), dtype), out.reshape(size, size, size)
    at_once = min(rows, TILE_ROWS * max(1, _BLOCK_PAIRS // (TILE_ROWS * size)))
    pair_exits = aligned((_BLOCK_FRAMES, tiled(0, at_once * size)[1]), dtype)
    for first in range(0, size, at_once):
        last = min(first + at_once, size)
        sums = aligned(tiled(size, (last - first) * size), dtype)
        for start in range(1, frames - 1, _BLOCK_FRAMES):
            end = min(start + _BLOCK_FRAMES, frames - 1)
            # The pairs are packed. In this order, the spare lanes of each store are overwritten by a later one.
            for j in range(width - LANES, -1, -LANES):
                for top in range(first, last, TILE_ROWS):
                    column = (top - first) * size + j
                    _forward_rows(
                        mass, top, j, sources[start - 1 :], staying[start:end], floors, pair_exits, column, size
                    )
            product(following[start + 1 :].T, pair_exits[: end - start], sums, True)
        for a in range(first, last):
            for b in range(size):
                pair, weight = np.uintp((a - first) * size + b), follow[a, b] * units[b]
                for c in range(size):
                    counts[a, b, c] = sums[c, pair] * weight * follow[b, c]


@njit(inline="always")
def _forward_rows(
    mass: Floats,
    top: int,
    j: int,
    sources: Floats,
    staying: Floats,
    floors: Floats,
    out: Floats,
    column: int,
    size: int,
) -> None:
    """Take five rows of `mass` through a block of frames in registers, where they hide one another's latency."""
    a, b, c = _states(mass, top, j), _states(mass, top + 1, j), _states(mass, top + 2, j)
    d, e, floor = _states(mass, top + 3, j), _states(mass, top + 4, j), _states(floors, 0, j)
    for t in range(len(staying)):
        weights = _states(staying, t, j)
        a, b = _step(a, sources[t, top], weights, floor), _step(b, sources[t, top + 1], weights, floor)
        c, d = _step(c, sources[t, top + 2], weights, floor), _step(d, sources[t, top + 3], weights, floor)
        e = _step(e, sources[t, top + 4], weights, floor)
        for k, row_mass in enumerate((a, b, c, d, e)):
            store(out, (t, column + k * size), row_mass[2])
    for k, row_mass in enumerate((a, b, c, d, e)):
        for state in range(3):
            store(mass, (top + k, state, j), row_mass[state])


@njit(inline="always")
def _step(mass: Any, entering: Any, staying: Any, floor: Any) -> Any:
    """One forward step of a phone's three states, in units in which a move weighs as much as a stay."""
    first, middle, last = mass
    return (
        (first + splat(entering)) * staying[0] + floor[0],
        (middle + first) * staying[1] + floor[1],
        (last + middle) * staying[2] + floor[2],
    )


@njit(inline="always")
def _states(table: Floats, row: int, j: int) -> Any:
    """Lanes j onward of the three states in `table[row]`."""
    return load(table, (row, 0, j)), load(table, (row, 1, j)), load(table, (row, 2, j))
