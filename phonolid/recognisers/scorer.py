"""The log-likelihoods of states: one product of 16-bit integers, and a log-sum-exp while that is still in the cache.

A frame's terms and a Gaussian's weights are each scaled to the greatest length that 16 bits hold, so that no sum
can overflow 32. A score is then off by about 1e-5 times the product of the two lengths: some thousandths of a nat.
"""

import numpy as np

from phonolid.errors import PhonolidError
from phonolid.kernels import kernel
from phonolid.recognisers.projection import Projection
from phonolid.records import Floats, Ints
from phonolid.simd import LANES, TILE_ROWS, aligned, exp, floats, load, padded, product, splat, store, tiled

_LENGTH = np.float32(32767)
_BLOCK_FRAMES = 8 * TILE_ROWS


class Scorer:
    """Scores the `chosen` states, from `gaussians` as a `Recogniser` holds them."""

    def __init__(self, gaussians: Floats, chosen: Ints, projection: Projection | None) -> None:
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
        steps = np.maximum(np.linalg.norm(balanced, axis=1), 1e-20) / _LENGTH
        self._weights = aligned((pairs, tiled(0, len(columns))[1]), np.dtype(np.int32))
        self._weights[:, : len(columns)] = np.rint(balanced / steps[:, None]).astype(np.int16).view(np.int32).T
        self._affine = aligned((2, len(columns)), np.dtype(np.float32))
        self._affine[:] = steps, columns[:, -1]

    def __call__(self, frames: Floats) -> Floats:
        frames = self._projection.apply(frames) if self._projection else frames
        if frames.shape[1] != self._width:
            raise PhonolidError("The recogniser was not trained on frames of this width.")
        frames = np.ascontiguousarray(frames, np.float32)
        peaks, sums = _sum_gaussians(frames, self._units, self._weights, self._affine, self.states)
        if self.components > 1:
            peaks += np.log(sums, out=sums)
        return peaks.reshape(-1, self.states)


@kernel
def _sum_gaussians(frames: Floats, units: Floats, weights: Ints, affine: Floats, states: int) -> tuple[Floats, Floats]:
    """The two halves of each state's log-sum-exp."""
    components, size = affine.shape[1] // (states + -states % LANES), len(frames) * states
    # Frames are packed: each one's spare lanes are overwritten by the next.
    peaks, sums = np.empty(size + LANES, np.float32), np.empty(size + LANES, np.float32)
    terms, steps = np.zeros((_BLOCK_FRAMES, 2 * len(weights)), np.int16), np.empty(_BLOCK_FRAMES, np.float32)
    products = aligned((_BLOCK_FRAMES, weights.shape[1]), weights.dtype, False)
    scores = aligned((components, LANES), peaks.dtype)
    for start in range(0, len(frames), _BLOCK_FRAMES):
        block = frames[start : start + _BLOCK_FRAMES]
        _quantise(block, units, terms, steps)
        product(terms.view(np.int32)[: tiled(len(block), 0)[0]], weights, products, False)
        for t in range(len(block)):
            step = splat(steps[t])
            for j in range(0, states, LANES):
                peak = splat(np.float32(-1e30))
                for k in range(components):
                    i = j * components + k * LANES
                    score = floats(load(products, (t, i))) * step * load(affine, (0, i)) + load(affine, (1, i))
                    store(scores, (k, 0), score)
                    peak = max(peak, score)
                store(peaks, ((start + t) * states + j,), peak)
                if components > 1:
                    summed = exp(load(scores, (0, 0)) - peak)
                    for k in range(1, components):
                        summed = summed + exp(load(scores, (k, 0)) - peak)
                    store(sums, ((start + t) * states + j,), summed)
    return peaks[:size], sums[:size]


@kernel
def _quantise(frames: Floats, units: Floats, terms: Ints, steps: Floats) -> None:
    width, row = frames.shape[1], np.empty(len(units), np.float32)
    for t in range(len(frames)):
        for d in range(width):
            row[d] = frames[t, d] * units[d]
        for d in range(len(units) - width):
            row[np.uintp(width + d)] = frames[t, d] * frames[t, d] * units[np.uintp(width + d)]
        squares = np.float32(1e-30)
        for d in range(len(row)):
            squares += row[d] * row[d]
        steps[t] = np.sqrt(squares) / _LENGTH
        per_step = np.float32(1) / steps[t]
        for d in range(len(row)):
            terms[t, d] = np.int32(np.rint(row[d] * per_step))
