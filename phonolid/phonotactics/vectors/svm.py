"""Linear SVMs, trained by liblinear. Each fit gives weights `[column, SVM]` and biases."""

import ctypes
from collections.abc import Iterable, Iterator

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.sparse import csr_matrix

from phonolid.core.records import Floats, Ints, Mask, Record


class SvmSettings(Record):
    """The settings of linear SVMs, and their training."""

    cost: PositiveFloat = Field(default=1.0, description="liblinear's C.")

    def fit(self, vectors: csr_matrix, labels: Ints) -> tuple[Floats, Floats]:
        """An SVM for each class against the rest. Every class from 0 up must occur."""
        return self.fit_sides(vectors, (labels == label for label in range(labels.max() + 1)))

    def fit_sides(self, vectors: csr_matrix, positives: Iterable[Mask]) -> tuple[Floats, Floats]:
        """An SVM for each mask, of the rows that it marks against the rest."""
        return _weights_and_biases(self._solve(vectors, positives))

    def fit_pairs(self, vectors: csr_matrix, labels: Ints) -> tuple[Floats, Floats]:
        """An SVM for each class against each later one, in the order of `np.triu_indices`."""

        def solutions() -> Iterator[Floats]:
            for one, other in zip(*np.triu_indices(labels.max() + 1, 1), strict=True):
                rows = (labels == one) | (labels == other)
                yield from self._solve(vectors[rows], [labels[rows] == one])

        return _weights_and_biases(solutions())

    def _solve(self, vectors: csr_matrix, positives: Iterable[Mask]) -> Iterator[Floats]:
        from liblinear import liblinear, liblinearutil

        # liblinear compiles its copying loop anew in each process, which takes longer than the copy.
        liblinear.jit_enabled = False
        # It shuffles with the C library's generator.
        ctypes.CDLL(None).srand(1)
        problem = liblinear.problem(np.zeros(vectors.shape[0]), vectors, bias=1)
        for positive in positives:
            np.ctypeslib.as_array(problem.y, positive.shape)[:] = np.where(positive, 1, -1)
            model = liblinearutil.train(problem, liblinear.parameter(f"-s 1 -c {self.cost} -B 1 -q"))
            yield np.ctypeslib.as_array(model.w, (vectors.shape[1] + 1,)).astype(np.float32)


def _weights_and_biases(solutions: Iterable[Floats]) -> tuple[Floats, Floats]:
    weights = np.column_stack(list(solutions))
    return weights[:-1], weights[-1]
