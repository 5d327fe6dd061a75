"""Exact counts of listed 4-grams: that of a b c d joins the forward mass of a b with the backward mass of c d."""

from typing import Any

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints
from phonolid.core.simd import LANES, aligned, load, padded, splat, store, total
from phonolid.phonotactics.counting.hmms import Hmms
from phonolid.phonotactics.counting.recursions import forward_step


def four_grams_from(trigrams: Ints, size: int) -> Ints:
    """The codes of all 4-grams that begin or end with one of these trigrams."""
    phones = np.arange(size)
    return np.union1d(trigrams[:, None] * size + phones, phones * size**3 + trigrams[:, None])


def exits_by_row(hmms: Hmms, emissions: Floats, entering: Floats) -> Floats:
    """`[frame, row, phone]`: the mass that exits each phone, of that which is `entering` it in the same row."""
    return _forward_exits(emissions, np.ascontiguousarray(entering), hmms.stay, hmms.move, hmms.floor)


def four_gram_sums(hmms: Hmms, emissions: Floats, pair_exits: Floats, pair_entries: Floats) -> Floats:
    """The counts of the listed 4-grams a b c d, but for the grammar's weight on the step from b to c.

    `pair_exits[t, a, b]` is the forward mass that exits b at frame t having come from a. `pair_entries[t, d, c]` is
    the backward mass of entering d from c at frame t.
    """
    size, frames = hmms.size, len(emissions)
    assert hmms.grammar.four_grams is not None
    # Backwards in time, a phone is the same HMM with its states in reverse.
    entering = np.zeros(pair_entries.shape, hmms.dtype)
    entering[1:] = pair_entries[:0:-1]
    reversed_emissions, reversed_stay = emissions[::-1, ::-1].copy(), hmms.stay[::-1].copy()
    backward_mass = _forward_exits(reversed_emissions, entering, reversed_stay, hmms.move, hmms.floor)[::-1]
    by_pair = aligned((2, size, size, padded(frames - 1)), hmms.dtype)
    by_pair[0, :, :, : frames - 1] = pair_exits[:-1, :, :size].transpose(1, 2, 0)
    by_pair[1, :, :, : frames - 1] = backward_mass[1:, :, :size].transpose(2, 1, 0)
    left, right = by_pair.reshape(2, size * size, -1)
    return _row_products(left, right, *np.divmod(hmms.grammar.four_grams, size * size))


@kernel
def _forward_exits(emissions: Floats, entering: Floats, stay: Floats, move: Floats, floor: Any) -> Floats:
    frames, rows, width = entering.shape
    mass, exits = aligned((rows, 3, width), entering.dtype), aligned(entering.shape, entering.dtype, False)
    for t in range(frames):
        for row in range(rows):
            for j in range(0, width, LANES):
                phone_entries = load(entering, (t, row, j))
                _, phone_exits = forward_step(mass, row, j, phone_entries, emissions, t, stay, move, splat(floor))
                store(exits, (t, row, j), phone_exits)
    return exits


@kernel
def _row_products(left: Floats, right: Floats, left_rows: Ints, right_rows: Ints) -> Floats:
    """The dot product of each of the `left_rows` with its partner among the `right_rows`."""
    sums = np.empty(len(left_rows), left.dtype)
    for n in range(len(sums)):
        one, other = left_rows[n], right_rows[n]
        lanes = load(left, (one, 0)) * load(right, (other, 0))
        for t in range(LANES, left.shape[1], LANES):
            lanes = lanes + load(left, (one, t)) * load(right, (other, t))
        sums[n] = total(lanes)
    return sums
