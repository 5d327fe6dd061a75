"""The vector space model (VSM): linear SVMs on bag-of-n-gram vectors."""

from collections.abc import Iterable, Iterator
from typing import Literal

import numpy as np
from scipy.sparse import csr_matrix

from phonolid.classifiers.protocol import Classifier
from phonolid.core.records import Array, Floats, Record
from phonolid.core.statistics import Statistics
from phonolid.phonotactics.vectors.feedback import Feedback
from phonolid.phonotactics.vectors.weighting import Weighting


class SvmSet(Record):
    """SVMs on one kind of vector. `weights[column, SVM]` covers the selected `columns`, or else all."""

    weighting: Weighting
    columns: Array | None = None
    weights: Array
    biases: Array
    feedback: Feedback | None = None

    def vectors(self, counts: Statistics) -> csr_matrix:
        """`[segment, selected column]`: the weighted vectors that the SVMs read."""
        vectors = self.weighting.apply(counts)
        return vectors if self.columns is None else vectors[:, self.columns]

    def margins(self, counts: Statistics) -> Floats:
        """`[segment, SVM]`: the SVMs' outputs, after any relevance feedback."""
        vectors = self.vectors(counts)
        margins = vectors @ self.weights
        return (self.feedback.expand(vectors, margins) if self.feedback else margins) + self.biases


class Vsm(Classifier):
    """One set of SVMs, or one `per_tokenizer`.

    A set has an SVM for each class against the rest, or if `pairwise` for each pair, which gives a stream for each
    opponent.
    """

    kind: Literal["vsm"] = "vsm"
    per_tokenizer: bool
    pairwise: bool
    svm_sets: tuple[SvmSet, ...]

    @property
    def streams(self) -> int:
        return len(self.svm_sets) * self._by_class(self.svm_sets[0].biases[None]).shape[1]

    def apply(self, statistics: Statistics) -> Floats:
        return np.concatenate([self._by_class(svms.margins(counts)) for svms, counts in self.parts(statistics)], axis=1)

    def parts(self, statistics: Statistics) -> Iterator[tuple[SvmSet, Statistics]]:
        """Each set of SVMs, with the counts that it reads."""
        return zip(self.svm_sets, split_counts(statistics, self.per_tokenizer), strict=True)

    def vector(self, segment: Statistics) -> Floats:
        """The weighted value of every column, for one segment."""
        return np.concatenate([svms.weighting.apply(counts).toarray()[0] for svms, counts in self.parts(segment)])

    def column_weights(self, contrast: Floats, stream_scales: Floats) -> Floats:
        """What a unit of each column of a vector adds to a weighted sum of scores, over classes and streams."""
        by_set = []
        for svms, scales in zip(self.svm_sets, np.split(stream_scales, len(self.svm_sets)), strict=True):
            svm_scales = self._by_class(np.eye(len(svms.biases))) @ contrast @ scales
            weights = np.zeros(len(svms.weighting.scales))
            weights[slice(None) if svms.columns is None else svms.columns] = svms.weights @ svm_scales
            by_set.append(weights * (svms.feedback.query_weight if svms.feedback else 1))
        return np.concatenate(by_set)

    def _by_class(self, margins: Floats) -> Floats:
        """Scores `[segment, stream, class]`, from one set's margins `[segment, SVM]`."""
        if not self.pairwise:
            return margins[:, None, :]
        # There are classes * (classes - 1) / 2 pairs.
        classes = int((2 * margins.shape[1]) ** 0.5) + 1
        table = np.zeros((len(margins), classes, classes), margins.dtype)
        winners, losers = np.triu_indices(classes, 1)
        table[:, losers, winners], table[:, winners, losers] = margins, -margins
        return table


def split_counts(statistics: Statistics, per_tokenizer: bool) -> Iterable[Statistics]:
    """The counts of each tokenizer in turn, or else all of them together."""
    return map(statistics.tokenizer, range(len(statistics.widths))) if per_tokenizer else [statistics]
