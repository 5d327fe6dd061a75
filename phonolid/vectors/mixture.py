"""A diagonal GMM that frames are measured against."""

from functools import cached_property

import numpy as np

from phonolid.records import Array, Floats, Record

LEAST_FRAMES_PER_GAUSSIAN = 50

_MOST_FRAMES = 150_000
_ITERATIONS, _BLOCK_FRAMES = 8, 512
# Posteriors below e to this power would only make denormal numbers.
_LEAST_LOG_POSTERIOR = -30


class Mixture(Record):
    weights: Array
    means: Array
    variances: Array

    def posteriors(self, frames: Floats, acoustic_scale: float = 1) -> Floats:
        scores = _terms(frames) @ self._weights_of_terms
        scores -= scores.max(axis=1, keepdims=True)
        scores *= acoustic_scale
        posteriors = np.exp(np.maximum(scores, _LEAST_LOG_POSTERIOR, out=scores), out=scores)
        posteriors /= np.einsum("tg->t", posteriors)[:, None]
        return posteriors

    @cached_property
    def _weights_of_terms(self) -> Floats:
        constants = np.log(self.weights) - 0.5 * np.sum(self.means**2 / self.variances + np.log(self.variances), axis=1)
        return np.vstack([(self.means / self.variances).T, -0.5 / self.variances.T, constants])

    def sums(self, frames: Floats, posteriors: Floats) -> Floats:
        """Each Gaussian's occupancy, then the sums of its frames' standardised deviations."""
        occupancies = posteriors.sum(axis=0)
        deviations = (posteriors.T @ frames - occupancies[:, None] * self.means) / np.sqrt(self.variances)
        return np.append(occupancies, deviations)


def fit_mixture(frames: Floats, gaussians: int, variance_floor: float) -> Mixture:
    """By EM, a block of frames at a time. It has fewer Gaussians if the frames are too few for so many."""
    frames = frames[np.random.default_rng(0).permutation(len(frames))[:_MOST_FRAMES]].astype(np.float32, copy=False)
    size = min(gaussians, max(1, len(frames) // LEAST_FRAMES_PER_GAUSSIAN))
    variances = np.tile(frames.var(axis=0) + np.float32(variance_floor), (size, 1))
    mixture = Mixture(weights=np.full(size, 1 / size, np.float32), means=frames[:size], variances=variances)
    blocks = np.array_split(frames, 1 + len(frames) // _BLOCK_FRAMES)
    for _ in range(_ITERATIONS):
        moments = sum((mixture.posteriors(block).T @ _terms(block) for block in blocks), np.zeros(1))
        means, squares = np.split(moments[:, :-1] / moments[:, -1:], 2, axis=1)
        mixture = Mixture(
            weights=(moments[:, -1] / len(frames)).astype(np.float32),
            means=means.astype(np.float32),
            variances=(np.maximum(squares - means**2, 0) + variance_floor).astype(np.float32),
        )
    return mixture


def _terms(frames: Floats) -> Floats:
    return np.hstack([frames, np.square(frames), np.ones((len(frames), 1), frames.dtype)])
