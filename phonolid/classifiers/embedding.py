"""A linear classifier of pooled frames."""

from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt

from phonolid.classifiers.protocol import ClassifierSettings, ExtensibleClassifier, TrainingSet
from phonolid.core.records import Array, Floats, Ints, Mask, Record
from phonolid.core.statistics import Statistics, mean_frames, unit_rows

_LEAST_VARIANCE = 1e-9


class WhiteningOptions(Record):
    """How vectors are whitened before their cosines are taken."""

    shrinkage: float = Field(default=0.3, gt=0, le=1, description="Of the covariance, towards its diagonal.")
    rank: PositiveInt | None = Field(
        default=None, description="Whiten only so many principal axes, for a smaller model. Default: all."
    )

    def fit_cosines(self, vectors: Floats, training: TrainingSet) -> Embedding:
        """The class means, after whitening what varies within a language (speakers, channels and words) as in LDA.

        `vectors` has a row for each training segment, and is overwritten.
        """
        means = training.class_means(vectors)
        vectors -= means[training.labels]
        covariance = vectors.T @ vectors / len(vectors)
        covariance = (1 - self.shrinkage) * covariance + np.diag(
            self.shrinkage * covariance.diagonal() + _LEAST_VARIANCE
        )
        centre = means[training.has_rows].mean(axis=0)
        whitener, damped_axes = (
            _low_rank_whitening(covariance, self.rank) if self.rank else (_whitener(covariance), None)
        )
        directions = unit_rows(_whitened(means - centre, whitener, damped_axes)) * training.has_rows[:, None]
        return Embedding(
            centre=centre, whitener=whitener.astype(np.float32), damped_axes=damped_axes, directions=directions
        )


class EmbeddingSettings(ClassifierSettings, WhiteningOptions):
    """The settings of the cosine classifier of mean frames."""

    kind: Literal["embedding"] = "embedding"

    learns_from_cuts: ClassVar[bool] = True
    bears_missing_classes: ClassVar[bool] = True

    def fit(self, training: TrainingSet) -> Embedding:
        return self.fit_cosines(mean_frames(training.statistics), training)


class Embedding(ExtensibleClassifier):
    """Scores a segment by the cosine of its whitened mean frame with each of the `directions[class, dimension]`.

    The `whitener` is a matrix, or else a scale for each dimension, after which `damped_axes[dimension, axis]` are
    projected out as far as their squared lengths say. A class that had no rows has no direction, and scores 0.
    Cosines also fall for speech that is like no trained language.
    """

    kind: Literal["embedding"] = "embedding"
    centre: Array
    whitener: Array
    damped_axes: Array | None = None
    directions: Array

    @classmethod
    def untrained(cls, width: int, classes: int) -> Self:
        """One that knows none of its classes, and leaves vectors of this width as they are."""
        return cls(
            centre=np.zeros(width),
            whitener=np.ones(width, np.float32),
            damped_axes=np.zeros((width, 0), np.float32),
            directions=np.zeros((classes, width), np.float32),
        )

    def apply(self, statistics: Statistics) -> Floats:
        return self.cosines(mean_frames(statistics))[:, None, :]

    def embed(self, statistics: Statistics) -> Floats:
        return self.unit_whitened(mean_frames(statistics))

    def cosines(self, vectors: Floats) -> Floats:
        """`[segment, class]`, from `vectors[segment, dimension]`."""
        return self.unit_whitened(vectors) @ self.directions.T

    def knows(self, labels: Ints) -> Mask:
        return self._has_direction[labels]

    @cached_property
    def _has_direction(self) -> Mask:
        return np.count_nonzero(self.directions, axis=1) > 0

    def extended(self, more: TrainingSet, shares: Floats) -> Self:
        return self.turned_to(mean_frames(more.statistics), more, shares)

    def turned_to(self, vectors: Floats, more: TrainingSet, shares: Floats) -> Self:
        """The same whitening, with each direction turned by its share towards its class's mean of these vectors."""
        earlier = np.pad(self.directions, ((0, len(shares) - len(self.directions)), (0, 0)))
        added = self.unit_whitened(more.class_means(vectors))
        turns = (shares * more.has_rows)[:, None]
        return self.replaced(directions=unit_rows((1 - turns) * earlier + turns * added).astype(np.float32))

    def unit_whitened(self, vectors: Floats) -> Floats:
        return unit_rows(_whitened((vectors - self.centre).astype(np.float32), self.whitener, self.damped_axes))


def _whitened(vectors: Floats, whitener: Floats, damped_axes: Floats | None) -> Floats:
    if damped_axes is None:
        return vectors @ whitener
    scaled = vectors * whitener
    return scaled - scaled @ damped_axes @ damped_axes.T


def _whitener(covariance: Floats) -> Floats:
    from scipy.linalg import cholesky, lapack

    return lapack.dtrtri(cholesky(covariance))[0]


def _low_rank_whitening(covariance: Floats, rank: int) -> tuple[Floats, Floats]:
    """Scales to unit variance, and axes that bring the `rank` largest variances down to the mean of the others."""
    scales = covariance.diagonal() ** -0.5
    variances, axes = np.linalg.eigh(covariance * np.outer(scales, scales))
    first = max(1, len(scales) - rank)
    damping = np.maximum(1 - np.sqrt(variances[:first].mean() / variances[first:]), 0)
    return scales, (axes[:, first:] * np.sqrt(damping)).astype(np.float32)
