"""Phone bigram models that keep their counts, so that classes can be added from more speech or from text."""

from functools import cached_property
from typing import ClassVar, Literal, Self

import numpy as np
from scipy.sparse import csc_matrix, csr_matrix, identity, kron, vstack

from phonolid.classifiers.protocol import ClassifierSettings, ExtensibleClassifier, TrainingSet
from phonolid.core.records import Array, Floats, Ints, Mask
from phonolid.core.statistics import Statistics

# Counts' worth of trust in a class's unigrams after each phone, and in all classes' unigrams.
_BIGRAM_RELEVANCE, _UNIGRAM_RELEVANCE = 15.0, 20.0
# Those of some 10 s. Back ends are fitted on no more, and on longer speech these scores would drown all others.
_MOST_PHONES = 120.0
# Smaller sums hardly change a model, and would be most of its size.
_LEAST_COUNT = 0.2


class BigramSettings(ClassifierSettings):
    """The settings of the bigram models, which have nothing to set."""

    kind: Literal["bigrams"] = "bigrams"

    bears_missing_classes: ClassVar[bool] = True

    def fit(self, training: TrainingSet) -> Bigrams:
        return Bigrams.untrained(training.statistics.widths[0][0]).extended(training, np.ones(0))


class Bigrams(ExtensibleClassifier):
    """Scores a segment by the log odds of each class's bigram model against that of all classes together.

    A score is the mean log odds of a phone, times the root of the number of phones, up to `most_phones`. Bigrams with
    phone 0, which is silence, are left out, since text cannot tell where a speaker pauses. `values`, `columns` and
    `row_starts` are the counts `[class, bigram]` in CSR form, over so many `phones`.
    """

    kind: Literal["bigrams"] = "bigrams"
    phones: int
    values: Array
    columns: Array
    row_starts: Array
    bigram_relevance: float = _BIGRAM_RELEVANCE
    unigram_relevance: float = _UNIGRAM_RELEVANCE
    most_phones: float = _MOST_PHONES

    @classmethod
    def untrained(cls, phones: int) -> Self:
        """One that has no classes yet."""
        nothing = csr_matrix((0, phones**2), dtype=np.float32)
        return cls(phones=phones, values=nothing.data, columns=nothing.indices, row_starts=nothing.indptr)

    def apply(self, statistics: Statistics) -> Floats:
        counts = self._scaled(statistics)
        heard = np.unique(counts.indices)
        return (counts[:, heard] @ self._log_odds(heard).T)[:, None, :]

    def vector(self, segment: Statistics) -> Floats:
        """The value of every column, for one segment."""
        return np.pad(self._scaled(segment).toarray()[0], (self.phones, 0))

    def column_weights(self, contrast: Floats, stream_scales: Floats) -> Floats:
        """What a unit of each column of a vector adds to a weighted sum of scores."""
        classes = np.flatnonzero(contrast)
        weights = stream_scales[0] * contrast[classes] @ self._log_odds(np.arange(self.phones**2), classes)
        return np.pad(weights, (self.phones, 0))

    def knows(self, labels: Ints) -> Mask:
        return np.diff(self.row_starts)[labels] > 0

    def extended(self, more: TrainingSet, shares: Floats) -> Self:
        classes = len(more.has_rows)
        members = csr_matrix(more.labels == np.arange(classes)[:, None], dtype=np.float32)
        earlier = self._counts.copy()
        earlier.resize(classes, self.phones**2)
        added = members @ self._bigrams(more.statistics)
        return self._with_counts(earlier + added.multiply(added >= _LEAST_COUNT))

    def with_text(self, expected: Floats) -> Self:
        """The models with further classes, from the counts `[class, bigram]` that are expected of their speech."""
        return self._with_counts(vstack([self._counts, csr_matrix(expected, dtype=np.float32)], "csr"))

    def _with_counts(self, counts: csr_matrix) -> Self:
        return self.replaced(values=counts.data, columns=counts.indices, row_starts=counts.indptr)

    @cached_property
    def _counts(self) -> csr_matrix:
        return csr_matrix((self.values, self.columns, self.row_starts), (len(self.row_starts) - 1, self.phones**2))

    def _bigrams(self, statistics: Statistics) -> csr_matrix:
        counts = statistics.matrix[:, self.phones :]
        counts.data *= np.all(np.divmod(counts.indices, self.phones), axis=0)
        counts.eliminate_zeros()
        return counts

    def _scaled(self, statistics: Statistics) -> csr_matrix:
        counts = self._bigrams(statistics)
        phones = 1 + np.asarray(counts.sum(axis=1))
        return counts.multiply(np.sqrt(np.minimum(phones, self.most_phones)) / phones).tocsr()

    def _log_odds(self, bigrams: Ints, classes: Ints | slice = slice(None)) -> Floats:
        """`[class, bigram]`. A class with no counts has the model of all, and so odds of 1."""
        counts, histories, unigrams = self._tables
        firsts, seconds = np.divmod(bigrams, self.phones)
        smoothed = counts[:, bigrams].toarray() + self.bigram_relevance * unigrams[:, seconds]
        log_probabilities = np.log(smoothed / (histories[:, firsts] + self.bigram_relevance))
        has_counts = histories[:-1].any(axis=1, keepdims=True)
        return ((log_probabilities[:-1] - log_probabilities[-1]) * has_counts)[classes]

    @cached_property
    def _tables(self) -> tuple[csc_matrix, Floats, Floats]:
        """The counts of bigrams and of their first phones, and the unigram models. The last row is of all classes."""
        counts = vstack([self._counts, csr_matrix(self._counts.sum(axis=0))], "csc")
        each_phone = identity(self.phones, np.float32)
        histories = (counts @ kron(each_phone, np.ones((self.phones, 1), np.float32))).toarray()
        followers = (counts @ kron(np.ones((self.phones, 1), np.float32), each_phone)).toarray()
        of_all = (followers[-1] + 1) / (followers[-1] + 1).sum()
        unigrams = followers + self.unigram_relevance * of_all
        return counts, histories, unigrams / unigrams.sum(axis=1, keepdims=True)
