"""A linear classifier of supervectors."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.records import Array, Floats, Record
from phonolid.systems.examples import Examples
from phonolid.vectors.statistics import Statistics
from phonolid.vectors.weighting import unit_rows

# Frames' worth of trust in the background model's means.
_RELEVANCE = 8


class SupervectorSettings(Record):
    kind: Literal["supervector"] = "supervector"
    ridge: PositiveFloat = Field(default=1.0, description="The penalty of the least-squares classifier.")

    learns_from_cuts: ClassVar[bool] = False

    def fit(self, examples: Examples) -> "Supervector":
        """Supervectors are dense, and there least squares is many times faster than an SVM."""
        vectors, labels = _supervectors(examples.statistics), examples.labels
        centre = vectors.mean(axis=0)
        vectors -= centre
        vectors = unit_rows(vectors)
        mean, targets = vectors.mean(axis=0), np.eye(labels.max() + 1, dtype=np.float32)[labels]
        vectors -= mean
        weights = _ridge(vectors, targets - targets.mean(axis=0), self.ridge)
        return Supervector(centre=centre, weights=weights, biases=targets.mean(axis=0) - mean @ weights)


class Supervector(Record):
    kind: Literal["supervector"] = "supervector"
    centre: Array
    weights: Array
    biases: Array

    sets: ClassVar[int] = 1

    def apply(self, statistics: Statistics) -> Floats:
        return (unit_rows(_supervectors(statistics) - self.centre) @ self.weights + self.biases)[:, None, :]


def _ridge(vectors: Floats, targets: Floats, penalty: float) -> Floats:
    """By conjugate gradients on all classes at once. A direct solution would grow with the square of the segments."""
    from scipy.sparse.linalg import LinearOperator, cg

    def regularised(flat: Floats) -> Floats:
        duals = flat.reshape(targets.T.shape)
        return (duals @ vectors @ vectors.T + penalty * duals).ravel()

    duals, _ = cg(LinearOperator((targets.size,) * 2, regularised, dtype=np.float32), targets.T.ravel(), rtol=1e-4)
    return (duals.reshape(targets.T.shape) @ vectors).T


def _supervectors(statistics: Statistics) -> Floats:
    gaussians, width = statistics.widths[0]
    occupancies, deviations = np.split(statistics.counts.toarray(), [gaussians], axis=1)
    by_gaussian = deviations.reshape(-1, gaussians, width // gaussians)
    return (by_gaussian * (occupancies[:, :, None] + _RELEVANCE) ** -0.5).reshape(-1, width)
