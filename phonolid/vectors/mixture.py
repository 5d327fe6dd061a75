"""A diagonal GMM that frames are measured against."""

import warnings

import numpy as np

from phonolid.records import Array, Floats, Record

LEAST_FRAMES_PER_GAUSSIAN = 50

_MOST_FRAMES = 150_000
_ITERATIONS = 8
# Posteriors below e to this power would only make denormal numbers.
_LEAST_LOG_POSTERIOR = -30


class Mixture(Record):
    weights: Array
    means: Array
    variances: Array

    def posteriors(self, frames: Floats, acoustic_scale: float = 1) -> Floats:
        constants = np.log(self.weights) - 0.5 * np.sum(self.means**2 / self.variances + np.log(self.variances), axis=1)
        scores = frames @ (self.means / self.variances).T + np.square(frames) @ (-0.5 / self.variances).T + constants
        scores = acoustic_scale * (scores - scores.max(axis=1, keepdims=True))
        posteriors = np.exp(np.maximum(scores, _LEAST_LOG_POSTERIOR))
        posteriors /= posteriors.sum(axis=1, keepdims=True)
        return posteriors

    def sums(self, frames: Floats, posteriors: Floats) -> Floats:
        """Each Gaussian's occupancy, then the sums of its frames' standardised deviations."""
        occupancies = posteriors.sum(axis=0)
        deviations = (posteriors.T @ frames - occupancies[:, None] * self.means) / np.sqrt(self.variances)
        return np.append(occupancies, deviations)


def fit_mixture(frames: Floats, gaussians: int, variance_floor: float) -> Mixture:
    """With fewer Gaussians if the frames are too few for so many."""
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    frames = np.random.default_rng(0).permutation(frames)[:_MOST_FRAMES]
    size = min(gaussians, max(1, len(frames) // LEAST_FRAMES_PER_GAUSSIAN))
    gmm = GaussianMixture(
        size,
        covariance_type="diag",
        reg_covar=variance_floor,
        max_iter=_ITERATIONS,
        precisions_init=np.tile(1 / (frames.var(axis=0) + variance_floor), (size, 1)),
        init_params="random_from_data",
        random_state=0,
    )
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)
        gmm.fit(frames)
    weights, means, variances = (np.asarray(a, np.float32) for a in (gmm.weights_, gmm.means_, gmm.covariances_))
    return Mixture(weights=weights, means=means, variances=variances)
