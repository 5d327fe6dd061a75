"""Listed 4-grams. The exact count of a b c d is where the mass that has heard a b meets that which will hear c d."""

from typing import Any

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Ints
from phonolid.core.simd import LANES, aligned, load, padded, splat, store, total
from phonolid.phonotactics.counting.hmms import Hmms
from phonolid.phonotactics.counting.recursions import advance


def grown(trigrams: Ints, size: int) -> Ints:
    """The codes of all 4-grams that begin or end with one of these trigrams."""
    phones = np.arange(size)
    return np.union1d(trigrams[:, None] * size + phones, phones * size**3 + trigrams[:, None])


def carried(hmms: Hmms, emissions: Floats, entering: Floats) -> Floats:
    """`[frame, row, phone]`: what exits each phone, of the mass that enters it in that row."""
    return _carry(emissions, np.ascontiguousarray(entering), hmms.stay, hmms.move, hmms.floor)


def meetings(hmms: Hmms, emissions: Floats, heard: Floats, onward: Floats) -> Floats:
    """The counts of the listed 4-grams, but for the grammar's weight on the step from b to c.

    `heard[t, a, b]` exits b at frame t having come from a. `onward[t, d, c]` is the backward mass
    of entering d from c at frame t.
    """
    size, frames = hmms.size, len(emissions)
    assert hmms.grammar.four_grams is not None
    # Backwards in time, a phone is the same HMM with its states in reverse.
    entering = np.zeros(onward.shape, hmms.dtype)
    entering[1:] = onward[:0:-1]
    to_hear = _carry(emissions[::-1, ::-1].copy(), entering, hmms.stay[::-1].copy(), hmms.move, hmms.floor)[::-1]
    by_pair = aligned((2, size, size, padded(frames - 1)), hmms.dtype)
    by_pair[0, :, :, : frames - 1] = heard[:-1, :, :size].transpose(1, 2, 0)
    by_pair[1, :, :, : frames - 1] = to_hear[1:, :, :size].transpose(2, 1, 0)
    left, right = by_pair.reshape(2, size * size, -1)
    return _products(left, right, *np.divmod(hmms.grammar.four_grams, size * size))


@kernel
def _carry(emissions: Floats, entering: Floats, stay: Floats, move: Floats, floor: Any) -> Floats:
    frames, rows, width = entering.shape
    mass, exits = aligned((rows, 3, width), entering.dtype), aligned(entering.shape, entering.dtype, False)
    for t in range(frames):
        for row in range(rows):
            for j in range(0, width, LANES):
                _, out = advance(mass, row, j, load(entering, (t, row, j)), emissions, t, stay, move, splat(floor))
                store(exits, (t, row, j), out)
    return exits


@kernel
def _products(left: Floats, right: Floats, left_rows: Ints, right_rows: Ints) -> Floats:
    sums = np.empty(len(left_rows), left.dtype)
    for n in range(len(sums)):
        one, other = left_rows[n], right_rows[n]
        lanes = load(left, (one, 0)) * load(right, (other, 0))
        for t in range(LANES, left.shape[1], LANES):
            lanes = lanes + load(left, (one, t)) * load(right, (other, t))
        sums[n] = total(lanes)
    return sums
