"""Relevance feedback: a query is moved towards the reference vectors most like it (chapter 6 of the thesis)."""

import numpy as np
from scipy.sparse import csr_matrix

from phonolid.core.records import Array, Floats, Ints, Record

_QUERIES_AT_ONCE = 1000


class Feedback(Record):
    """Reference vectors, and the weights with which a query and the means of some of them are added.

    The vectors are at unit length, as a compressed sparse matrix `[column, reference]`. `margins[reference, SVM]` are
    from before that scaling. The `relevant` nearest are added, and the `irrelevant` farthest are subtracted.
    """

    values: Array
    reference_numbers: Array
    column_starts: Array
    margins: Array
    relevant: int
    relevant_weight: float
    irrelevant: int = 0
    irrelevant_weight: float = 0

    @property
    def query_weight(self) -> float:
        """The share of an expanded query that is the query itself."""
        return 1 - self.relevant_weight - self.irrelevant_weight

    def expand(self, queries: csr_matrix, margins: Floats) -> Floats:
        """The margins `[query, SVM]` of the expanded queries. SVMs are linear, so those need never be formed."""
        expanded = self.query_weight * margins
        for first in range(0, len(margins), _QUERIES_AT_ONCE):
            rows = slice(first, first + _QUERIES_AT_ONCE)
            ranked = self._ranked(queries[rows])
            shift = self.relevant_weight * self.margins[ranked[:, : self.relevant]].mean(axis=1)
            if self.irrelevant:
                shift -= self.irrelevant_weight * self.margins[ranked[:, -self.irrelevant :]].mean(axis=1)
            expanded[rows] += shift
        return expanded

    def _ranked(self, queries: csr_matrix) -> Ints:
        """For each query, the references from the nearest by cosine to the farthest."""
        shape = (queries.shape[1], len(self.margins))
        references = csr_matrix((self.values, self.reference_numbers, self.column_starts), shape)
        return np.argsort(-(queries @ references).toarray(), axis=1, kind="stable")
