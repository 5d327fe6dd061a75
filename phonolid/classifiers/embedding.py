"""A linear classifier of pooled frames."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from phonolid.classifiers.protocol import Classifier, ClassifierSettings, TrainingSet
from phonolid.core.records import Array, Floats
from phonolid.core.statistics import Statistics, mean_frames, unit_rows


class EmbeddingSettings(ClassifierSettings):
    """The settings of the cosine classifier of mean frames."""

    kind: Literal["embedding"] = "embedding"
    shrinkage: float = Field(default=0.3, gt=0, le=1, description="Of the covariance, towards its diagonal.")

    learns_from_cuts: ClassVar[bool] = True

    def fit(self, training: TrainingSet) -> "Embedding":
        """The class means, after whitening what varies within a language (speakers, channels and words) as in LDA."""
        from scipy.linalg import cholesky, lapack

        vectors, labels = mean_frames(training.statistics), training.labels
        means = np.array([vectors[labels == label].mean(axis=0) for label in range(labels.max() + 1)])
        vectors -= means[labels]
        covariance = vectors.T @ vectors / len(vectors)
        covariance = (1 - self.shrinkage) * covariance + np.diag(self.shrinkage * covariance.diagonal() + 1e-9)
        whitener = lapack.dtrtri(cholesky(covariance))[0]
        centre = means.mean(axis=0)
        return Embedding(
            centre=centre, whitener=whitener.astype(np.float32), directions=unit_rows((means - centre) @ whitener)
        )


class Embedding(Classifier):
    """Scores a segment by the cosine of its whitened mean frame with each of the `directions[class, dimension]`.

    Cosines also fall for speech that is like no trained language.
    """

    kind: Literal["embedding"] = "embedding"
    centre: Array
    whitener: Array
    directions: Array

    def apply(self, statistics: Statistics) -> Floats:
        whitened = (mean_frames(statistics) - self.centre).astype(np.float32) @ self.whitener
        return (unit_rows(whitened) @ self.directions.T)[:, None, :]
