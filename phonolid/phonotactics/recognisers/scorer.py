"""The log-likelihoods of states: one product of 16-bit integers, and a log-sum-exp while that is still in the cache.

A frame's terms and a Gaussian's weights are each scaled to the greatest length that 16 bits hold, so that no sum
can overflow 32. A score is then off by about 1e-5 times the product of the two lengths: some thousandths of a nat.
"""

import math

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.network import Layer, TimeDelayNetwork
from phonolid.core.records import Floats, Ints
from phonolid.core.simd import LANES, TILE_ROWS, aligned, exp, floats, load, padded, product, splat, store, tiled
from phonolid.errors import PhonolidError

_QUANTISED_LENGTH = np.float32(32767)
# The weights of so many Gaussians stay in the cache, with their scores for so many frames.
_BLOCK_FRAMES, _BLOCK_COLUMNS, _TILE_STATES = 4 * TILE_ROWS, 512, 4 * LANES


class Scorer:
    """Scores the `chosen` states. `gaussians[state, component, term]` are a `Recogniser`'s emission weights."""

    def __init__(self, gaussians: Floats, chosen: Ints, projection: Layer | TimeDelayNetwork | None) -> None:
        self.states, (_, self.components, terms) = len(chosen), gaussians.shape
        self._projection, self._width = projection, terms // 2
        # With all terms in like units, none drowns the others. A network's output layer has no use for the squares.
        units = np.abs(gaussians[:, :, :-1]).mean(axis=(0, 1), dtype=np.float32)
        self._units = units if units[self._width :].any() else units[: self._width]
        gaussians = np.pad(gaussians[chosen], ((0, padded(self.states) - self.states), (0, 0), (0, 0)))
        # Columns run over groups of states, then components, then the states of a group.
        columns = gaussians.reshape(-1, LANES, self.components, terms).transpose(0, 2, 1, 3).reshape(-1, terms)
        pairs = (len(self._units) + 1) // 2
        balanced = np.zeros((len(columns), 2 * pairs), np.float32)
        balanced[:, : len(self._units)] = columns[:, : len(self._units)] / np.maximum(self._units, 1e-30)
        steps = np.maximum(np.linalg.norm(balanced, axis=1), 1e-20) / _QUANTISED_LENGTH
        quantised = np.rint(balanced / steps[:, None]).astype(np.int16).view(np.int32)
        span = _TILE_STATES * self.components * max(1, _BLOCK_COLUMNS // (_TILE_STATES * self.components))
        blocks = math.ceil(len(columns) / span)
        self._weights = aligned((blocks, pairs, span + LANES), np.int32)
        for block, first in zip(self._weights, range(0, len(columns), span), strict=True):
            block[:, : min(span, len(columns) - first)] = quantised[first : first + span].T
        self._affine = aligned((2, len(columns)), np.float32)
        self._affine[:] = steps, columns[:, -1]

    def __call__(self, frames: Floats) -> Floats:
        """The log-likelihoods `[frame, chosen state]`."""
        frames = self._projection.apply(frames) if self._projection else frames
        if frames.shape[1] != self._width:
            raise PhonolidError("The recogniser was not trained on frames of this width.")
        terms, steps = _quantise(np.ascontiguousarray(frames, np.float32), self._units)
        peaks, sums = _sum_gaussians(terms, steps, self._weights, self._affine, self.states, self.components)
        if self.components > 1:
            peaks += np.log(sums, out=sums)
        return peaks.reshape(-1, self.states)


@kernel
def _quantise(frames: Floats, units: Floats) -> tuple[Ints, Floats]:
    """Each frame's terms as 16-bit integers, two to a 32-bit one, and each frame's quantisation step."""
    width, row, steps = frames.shape[1], np.empty(len(units), np.float32), np.empty(len(frames), np.float32)
    terms = np.zeros((tiled(len(frames), 0)[0], len(units) + len(units) % 2), np.int16)
    for t in range(len(frames)):
        for d in range(width):
            row[d] = frames[t, d] * units[d]
        for d in range(len(units) - width):
            row[np.uintp(width + d)] = frames[t, d] * frames[t, d] * units[np.uintp(width + d)]
        squares = np.float32(1e-30)
        for d in range(len(row)):
            squares += row[d] * row[d]
        steps[t] = np.sqrt(squares) / _QUANTISED_LENGTH
        per_step = np.float32(1) / steps[t]
        for d in range(len(row)):
            terms[t, d] = np.int32(np.rint(row[d] * per_step))
    return terms.view(np.int32), steps


@kernel
def _sum_gaussians(
    terms: Ints, steps: Floats, weights: Ints, affine: Floats, states: int, components: int
) -> tuple[Floats, Floats]:
    """The two parts of each state's log-sum-exp: the peak of its components' scores, and the sum of exp(score - peak).

    Both are `[frame, state]`, flattened. With one component, the sums are left unset.
    """
    size, span = len(steps) * states, (weights.shape[2] - LANES) // components
    peaks, sums = np.empty(size + LANES, np.float32), np.empty(size + LANES, np.float32)
    scores = aligned((components, LANES), peaks.dtype)
    # Frames are packed. In this order, the spare lanes at the end of each are overwritten by the start of the next.
    for block in range(len(weights) - 1, -1, -1):
        first, last = block * span, min(states, (block + 1) * span)
        products = aligned(tiled(_BLOCK_FRAMES, (last - first + -last % LANES) * components), weights.dtype, False)
        for start in range(0, len(steps), _BLOCK_FRAMES):
            product(terms[start : start + _BLOCK_FRAMES], weights[block], products, False)
            for t in range(start, min(start + _BLOCK_FRAMES, len(steps))):
                step = splat(steps[t])
                for j in range(first, last, LANES):
                    peak = splat(np.float32(-1e30))
                    for k in range(components):
                        i = j * components + k * LANES
                        integer_score = floats(load(products, (t - start, i - first * components)))
                        score = integer_score * step * load(affine, (0, i)) + load(affine, (1, i))
                        store(scores, (k, 0), score)
                        peak = max(peak, score)
                    store(peaks, (t * states + j,), peak)
                    if components > 1:
                        summed = exp(load(scores, (0, 0)) - peak)
                        for k in range(1, components):
                            summed = summed + exp(load(scores, (k, 0)) - peak)
                        store(sums, (t * states + j,), summed)
    return peaks[:size], sums[:size]
