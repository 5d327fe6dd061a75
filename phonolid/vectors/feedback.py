"""Relevance feedback: a query is moved towards the reference vectors that are most like it (chapter 6)."""

from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, PositiveInt, model_validator
from scipy.sparse import csr_matrix, diags, vstack

from phonolid.records import Array, Floats, Ints, Record, default_kind

_QUERIES_AT_ONCE = 1000


class References(Record):
    """The reference vectors at unit length, as a sparse matrix `[column, reference]`, and their SVM margins."""

    values: Array
    numbers: Array
    column_starts: Array
    margins: Array

    def ranked(self, queries: csr_matrix) -> Ints:
        """For each query, the references from the nearest by cosine to the farthest."""
        matrix = csr_matrix((self.values, self.numbers, self.column_starts), (queries.shape[1], len(self.margins)))
        return np.argsort(-(queries @ matrix).toarray(), axis=1, kind="stable")


class Utterances(Record):
    """Equation 6.3."""

    kind: Literal["utterances"] = "utterances"
    references: PositiveInt = Field(default=200, description="Segments of each class, drawn at random.")
    drawn_from: Literal["train", "dev"] = Field(default="train", description="Their split. The thesis takes `dev`.")
    relevant: PositiveInt = Field(default=40, description="The nearest references that a query is expanded with.")
    weight: float = Field(default=0.2, ge=0, le=1, description="Their share of the expanded query.")

    @property
    def query_weight(self) -> float:
        return 1 - self.weight

    def fit(self, vectors: csr_matrix, labels: Ints, weights: Floats) -> References:
        random = np.random.default_rng(0)
        drawn = (random.permutation(np.flatnonzero(labels == label))[: self.references] for label in np.unique(labels))
        chosen = vstack([self._of_one_class(vectors[rows]) for rows in drawn], "csr")
        lengths = np.sqrt(np.asarray(chosen.power(2).sum(axis=1)).ravel())
        unit = (diags(1 / np.maximum(lengths, 1e-12)) @ chosen).T.tocsr()
        return References(values=unit.data, numbers=unit.indices, column_starts=unit.indptr, margins=chosen @ weights)

    def expand(self, queries: csr_matrix, margins: Floats, references: References) -> Floats:
        """The margins of the expanded queries. SVMs are linear, so those need never be formed."""
        expanded = self.query_weight * margins
        for first in range(0, len(margins), _QUERIES_AT_ONCE):
            rows = slice(first, first + _QUERIES_AT_ONCE)
            expanded[rows] += self._pull(references.ranked(queries[rows]), references.margins)
        return expanded

    def _of_one_class(self, vectors: csr_matrix) -> csr_matrix:
        return vectors

    def _pull(self, ranked: Ints, margins: Floats) -> Floats:
        return self.weight * margins[ranked[:, : self.relevant]].mean(axis=1)


class Clusters(Utterances):
    """Equation 6.4."""

    kind: Literal["clusters"] = "clusters"  # type: ignore[assignment]
    clusters: PositiveInt = Field(default=10, description="Made of each class's references by k-means.")
    relevant: PositiveInt = Field(default=4, description="The nearest clusters that a query is expanded with.")

    def _of_one_class(self, vectors: csr_matrix) -> csr_matrix:
        from sklearn.cluster import KMeans

        return csr_matrix(KMeans(min(self.clusters, vectors.shape[0]), random_state=0).fit(vectors).cluster_centers_)


class Contrast(Utterances):
    """Equation 6.5."""

    kind: Literal["contrast"] = "contrast"  # type: ignore[assignment]
    relevant: PositiveInt = Field(default=20, description="The nearest references, which are added.")
    weight: float = Field(default=0.35, ge=0, le=1, description="Of their mean.")
    irrelevant: PositiveInt = Field(default=20, description="The farthest references, which are subtracted.")
    irrelevant_weight: float = Field(default=0.15, ge=0, le=1, description="Of their mean.")

    @model_validator(mode="after")
    def _query_is_not_reversed(self) -> Self:
        if self.query_weight < -1e-9:
            raise ValueError("`weight` and `irrelevant_weight` sum to more than 1")
        return self

    @property
    def query_weight(self) -> float:
        return 1 - self.weight - self.irrelevant_weight

    def _pull(self, ranked: Ints, margins: Floats) -> Floats:
        away = margins[ranked[:, -self.irrelevant :]].mean(axis=1)
        return super()._pull(ranked, margins) - self.irrelevant_weight * away


Feedback = Annotated[Utterances | Clusters | Contrast, Field(discriminator="kind"), default_kind("utterances")]
