"""Principal components, which bring wide frames down to what GMMs can model."""

from collections.abc import Sequence
from typing import Self

import numpy as np

from phonolid.records import Array, Floats, Record


class Projection(Record):
    matrix: Array
    offset: Array

    @classmethod
    def fit(cls, features: Sequence[Floats], dimensions: int) -> Self:
        """Onto components of unit variance."""
        count = sum(map(len, features))
        mean = np.sum([frames.sum(axis=0) for frames in features], axis=0, dtype=np.float64) / count
        covariance = -np.outer(mean, mean)
        for first in range(0, len(features), 32):
            frames = np.vstack(features[first : first + 32])
            covariance += frames.T @ frames / count
        variances, axes = np.linalg.eigh(covariance)
        matrix = axes[:, -dimensions:] / np.sqrt(np.maximum(variances[-dimensions:], 1e-9))
        return cls(matrix=matrix.astype(np.float32), offset=(-mean @ matrix).astype(np.float32))

    def apply(self, frames: Floats) -> Floats:
        return frames @ self.matrix + self.offset


def reduced(features: Sequence[Floats], dimensions: int) -> tuple[Projection | None, Sequence[Floats]]:
    if features[0].shape[1] <= dimensions:
        return None, features
    projection = Projection.fit(features, dimensions)
    return projection, [projection.apply(frames) for frames in features]
