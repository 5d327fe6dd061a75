"""Gaussian mixture models.

The log density of a weighted diagonal Gaussian is linear in a frame, its square and 1. Kaldi's files, recognisers
and `DiagonalGmm` all score with that one form, which `emission_weights` makes.
"""

from functools import cached_property
from typing import Self

import numpy as np
from scipy.special import logsumexp

from phonolid.core.records import Array, Floats, Record

LEAST_FRAMES_PER_GAUSSIAN = 50

_MOST_FRAMES = 150_000
_ITERATIONS, _BLOCK_FRAMES = 8, 512
# Posteriors below e to this power would only make denormal numbers.
_LEAST_LOG_POSTERIOR = -30


def emission_weights(means_by_precisions: Floats, precisions: Floats, constants: Floats) -> Floats:
    """`[Gaussian, term]`: the weights of a frame's values, of their squares, and of 1."""
    return np.column_stack([means_by_precisions, -0.5 * precisions, constants])


class DiagonalGmm(Record):
    """A GMM with `means` and `variances` of the shape `[Gaussian, dimension]`."""

    weights: Array
    means: Array
    variances: Array

    @classmethod
    def fit(cls, frames: Floats, gaussians: int, variance_floor: float) -> Self:
        """A GMM trained by EM, with fewer Gaussians if the frames are too few for so many."""
        sample = np.random.default_rng(0).permutation(len(frames))[:_MOST_FRAMES]
        frames = frames[sample].astype(np.float32, copy=False)
        size = min(gaussians, max(1, len(frames) // LEAST_FRAMES_PER_GAUSSIAN))
        variances = np.tile(frames.var(axis=0) + np.float32(variance_floor), (size, 1))
        gmm = cls(weights=np.full(size, 1 / size, np.float32), means=frames[:size], variances=variances)
        blocks = np.array_split(frames, 1 + len(frames) // _BLOCK_FRAMES)
        for _ in range(_ITERATIONS):
            moments = sum((gmm._posteriors(terms, 1).T @ terms for terms in map(_terms, blocks)), np.zeros(1))
            means, squares = np.split(moments[:, :-1] / moments[:, -1:], 2, axis=1)
            gmm = cls(
                weights=(moments[:, -1] / len(frames)).astype(np.float32),
                means=means.astype(np.float32),
                variances=(np.maximum(squares - means**2, 0) + variance_floor).astype(np.float32),
            )
        return gmm

    def posteriors(self, frames: Floats, acoustic_scale: float = 1) -> Floats:
        """`[frame, Gaussian]`. An acoustic scale below 1 softens them."""
        return self._posteriors(_terms(frames), acoustic_scale)

    def sufficient_statistics(self, frames: Floats, acoustic_scale: float = 1) -> Floats:
        """Each Gaussian's occupancy, then the sums of its frames' standardised deviations, in one vector."""
        posteriors = self.posteriors(frames, acoustic_scale)
        occupancies = posteriors.sum(axis=0)
        deviations = (posteriors.T @ frames - occupancies[:, None] * self.means) / np.sqrt(self.variances)
        return np.append(occupancies, deviations)

    @property
    def statistics_widths(self) -> tuple[int, int]:
        """The numbers of occupancies and of sums in `sufficient_statistics`."""
        return len(self.means), self.means.size

    def _posteriors(self, terms: Floats, acoustic_scale: float) -> Floats:
        scores = terms @ self._emission_weights.T
        scores -= scores.max(axis=1, keepdims=True)
        scores *= acoustic_scale
        posteriors = np.exp(np.maximum(scores, _LEAST_LOG_POSTERIOR, out=scores), out=scores)
        posteriors /= np.einsum("tg->t", posteriors)[:, None]
        return posteriors

    @cached_property
    def _emission_weights(self) -> Floats:
        constants = np.log(self.weights) - 0.5 * np.sum(self.means**2 / self.variances + np.log(self.variances), axis=1)
        return emission_weights(self.means / self.variances, 1 / self.variances, constants)


class FullGmm(Record):
    """A GMM with `covariances[Gaussian, dimension, dimension]`."""

    weights: Array
    means: Array
    covariances: Array

    def log_likelihoods(self, vectors: Floats) -> Floats:
        """The log density of each row, but for a constant that depends on the dimension alone."""
        whiteners = np.linalg.inv(np.linalg.cholesky(self.covariances))
        by_gaussian = []
        for weight, mean, whitener in zip(self.weights, self.means, whiteners, strict=True):
            distances = np.square((vectors - mean) @ whitener.T).sum(axis=1)
            by_gaussian.append(np.log(weight) + np.log(whitener.diagonal()).sum() - 0.5 * distances)
        return logsumexp(by_gaussian, axis=0)


def _terms(frames: Floats) -> Floats:
    return np.hstack([frames, np.square(frames), np.ones((len(frames), 1), frames.dtype)])
