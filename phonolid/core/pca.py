"""Principal component analysis."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from phonolid.core.network import Layer
from phonolid.core.records import Floats

_MATRICES_AT_ONCE = 32


class PrincipalAxes(NamedTuple):
    """The `mean` of some vectors, their `axes[dimension, component]` and the `variances` along those."""

    mean: Floats
    axes: Floats
    variances: Floats

    @classmethod
    def of(cls, matrices: Sequence[Floats]) -> Self:
        """All components of the rows of these matrices, by rising variance."""
        count = sum(map(len, matrices))
        mean = np.array([matrix.sum(axis=0) for matrix in matrices]).sum(axis=0, dtype=np.float64) / count
        covariance = -np.outer(mean, mean)
        for first in range(0, len(matrices), _MATRICES_AT_ONCE):
            rows = np.vstack(matrices[first : first + _MATRICES_AT_ONCE])
            covariance += rows.T @ rows / count
        variances, axes = np.linalg.eigh(covariance)
        return cls(mean, axes, variances)

    @classmethod
    def leading(cls, rows: Floats, components: int) -> Self:
        """The first components alone, by falling variance, of rows too wide for a covariance. They are overwritten."""
        from sklearn.decomposition import PCA

        pca = PCA(min(components, *rows.shape), copy=False, svd_solver="randomized", random_state=0).fit(rows)
        return cls(pca.mean_, pca.components_.T, pca.explained_variance_)

    def whitening(self, components: int) -> Layer:
        """The projection onto so many components of the greatest variance, each of which it brings to variance 1."""
        kept = np.argsort(self.variances, kind="stable")[-components:]
        weights = np.ascontiguousarray(self.axes[:, kept] / np.sqrt(np.maximum(self.variances[kept], 1e-9)))
        return Layer(weights=weights.astype(np.float32), biases=(-self.mean @ weights).astype(np.float32))


def reduced(features: Sequence[Floats], dimensions: int) -> tuple[Layer | None, Sequence[Floats]]:
    """A projection that brings frames down to what GMMs can model, and the projected frames. Narrow ones need none."""
    if features[0].shape[1] <= dimensions:
        return None, features
    projection = PrincipalAxes.of(features).whitening(dimensions)
    return projection, [projection.apply(frames) for frames in features]
