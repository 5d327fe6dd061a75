"""The three kinds of relevance feedback, and the choice of their reference vectors (chapter 6 of the thesis)."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator
from scipy.sparse import csr_matrix, diags, vstack

from phonolid.core.records import Floats, Ints, Record, default_kind
from phonolid.phonotactics.vectors.feedback import Feedback


class UtteranceFeedbackSettings(Record):
    """Expands a query with its nearest reference segments (equation 6.3 of the thesis)."""

    kind: Literal["utterances"] = "utterances"
    references: PositiveInt = Field(default=200, description="Segments of each class, drawn at random.")
    drawn_from: Literal["train", "dev"] = Field(default="train", description="Their split. The thesis takes `dev`.")
    relevant: PositiveInt = Field(default=40, description="The nearest references that a query is expanded with.")
    weight: float = Field(default=0.2, ge=0, le=1, description="Their share of the expanded query.")

    def fit(self, vectors: csr_matrix, labels: Ints, weights: Floats) -> Feedback:
        """Feedback whose references are drawn from these vectors. `weights[column, SVM]` are those of the SVMs."""
        random = np.random.default_rng(0)
        drawn = (random.permutation(np.flatnonzero(labels == label))[: self.references] for label in np.unique(labels))
        chosen = vstack([self._class_references(vectors[rows]) for rows in drawn], "csr")
        lengths = np.sqrt(np.asarray(chosen.power(2).sum(axis=1)).ravel())
        unit_vectors = (diags(1 / np.maximum(lengths, 1e-12)) @ chosen).T.tocsr()
        return Feedback(
            values=unit_vectors.data,
            reference_numbers=unit_vectors.indices,
            column_starts=unit_vectors.indptr,
            margins=chosen @ weights,
            relevant=self.relevant,
            relevant_weight=self.weight,
        )

    def _class_references(self, vectors: csr_matrix) -> csr_matrix:
        return vectors


class ClusterFeedbackSettings(UtteranceFeedbackSettings):
    """Expands a query with the nearest centres of clusters of references (equation 6.4 of the thesis)."""

    kind: Literal["clusters"] = "clusters"  # type: ignore[assignment]
    clusters: PositiveInt = Field(default=10, description="Made of each class's references by k-means.")
    relevant: PositiveInt = Field(default=4, description="The nearest clusters that a query is expanded with.")

    def _class_references(self, vectors: csr_matrix) -> csr_matrix:
        from sklearn.cluster import KMeans

        return csr_matrix(KMeans(min(self.clusters, vectors.shape[0]), random_state=0).fit(vectors).cluster_centers_)


class ContrastFeedbackSettings(UtteranceFeedbackSettings):
    """Adds a query's nearest references and subtracts its farthest (equation 6.5 of the thesis)."""

    kind: Literal["contrast"] = "contrast"  # type: ignore[assignment]
    relevant: PositiveInt = Field(default=20, description="The nearest references, which are added.")
    weight: float = Field(default=0.35, ge=0, le=1, description="Of their mean.")
    irrelevant: PositiveInt = Field(default=20, description="The farthest references, which are subtracted.")
    irrelevant_weight: float = Field(default=0.15, ge=0, le=1, description="Of their mean.")

    @model_validator(mode="after")
    def _query_is_not_reversed(self) -> Self:
        if self.weight + self.irrelevant_weight > 1 + 1e-9:
            raise ValueError("`weight` and `irrelevant_weight` sum to more than 1")
        return self

    def fit(self, vectors: csr_matrix, labels: Ints, weights: Floats) -> Feedback:
        feedback = super().fit(vectors, labels, weights)
        return feedback.replaced(irrelevant=self.irrelevant, irrelevant_weight=self.irrelevant_weight)


FeedbackSettings = Annotated[
    UtteranceFeedbackSettings | ClusterFeedbackSettings | ContrastFeedbackSettings,
    Field(discriminator="kind"),
    default_kind("utterances"),
]
