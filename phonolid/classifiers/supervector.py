"""A linear classifier of supervectors."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.classifiers.protocol import Classifier, ClassifierSettings, TrainingSet
from phonolid.core.records import Array, Floats
from phonolid.core.statistics import Statistics, unit_rows

# Frames' worth of trust in the background model's means.
_RELEVANCE = 8


class SupervectorSettings(ClassifierSettings):
    """The settings of the ridge regression on supervectors."""

    kind: Literal["supervector"] = "supervector"
    ridge: PositiveFloat = Field(default=1.0, description="The penalty of the least-squares classifier.")

    def fit(self, training: TrainingSet) -> Supervector:
        """A least-squares classifier, which on dense supervectors trains many times faster than an SVM."""
        vectors, labels = _supervectors(training.statistics, _RELEVANCE), training.labels
        centre = vectors.mean(axis=0)
        vectors -= centre
        vectors = unit_rows(vectors)
        mean, targets = vectors.mean(axis=0), np.eye(labels.max() + 1, dtype=np.float32)[labels]
        vectors -= mean
        weights = _ridge(vectors, targets - targets.mean(axis=0), self.ridge)
        return Supervector(
            relevance=_RELEVANCE, centre=centre, weights=weights, biases=targets.mean(axis=0) - mean @ weights
        )


class Supervector(Classifier):
    """Scores supervectors, centred and at unit length, with `weights[dimension, class]` and `biases`."""

    kind: Literal["supervector"] = "supervector"
    relevance: float
    centre: Array
    weights: Array
    biases: Array

    def apply(self, statistics: Statistics) -> Floats:
        return (self.embed(statistics) @ self.weights + self.biases)[:, None, :]

    def embed(self, statistics: Statistics) -> Floats:
        return unit_rows(_supervectors(statistics, self.relevance) - self.centre)


def _ridge(vectors: Floats, targets: Floats, penalty: float) -> Floats:
    """The weights `[dimension, class]` of a ridge regression, by conjugate gradients on all classes at once.

    A direct solution would grow with the square of the segments.
    """
    from scipy.sparse.linalg import LinearOperator, cg

    def regularised(flat: Floats) -> Floats:
        duals = flat.reshape(targets.T.shape)
        return (duals @ vectors @ vectors.T + penalty * duals).ravel()

    duals, _ = cg(LinearOperator((targets.size,) * 2, regularised, dtype=np.float32), targets.T.ravel(), rtol=1e-4)
    return (duals.reshape(targets.T.shape) @ vectors).T


def _supervectors(statistics: Statistics, relevance: float) -> Floats:
    """`[segment, dimension]`: each Gaussian's summed deviations, over the root of its occupancy plus `relevance`."""
    gaussians, width = statistics.widths[0]
    occupancies, deviations = np.split(statistics.matrix.toarray(), [gaussians], axis=1)
    by_gaussian = deviations.reshape(-1, gaussians, width // gaussians)
    return (by_gaussian * (occupancies[:, :, None] + relevance) ** -0.5).reshape(-1, width)
