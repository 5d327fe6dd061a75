"""One-versus-rest linear SVMs, trained by liblinear."""

import ctypes

import numpy as np
from pydantic import Field, PositiveFloat
from scipy.sparse import csr_matrix

from phonolid.records import Floats, Ints, Record


class Svm(Record):
    cost: PositiveFloat = Field(default=1.0, description="liblinear's C.")

    def fit(self, vectors: csr_matrix, labels: Ints) -> tuple[Floats, Floats]:
        """Weights `[column, class]` and biases. Every class from 0 up must occur."""
        from liblinear import liblinear, liblinearutil

        # liblinear compiles its copying loop anew in each process, which takes longer than the copy.
        liblinear.jit_enabled = False
        # It shuffles with the C library's generator.
        ctypes.CDLL(None).srand(1)
        problem = liblinear.problem(labels, vectors, bias=1)
        solutions = []
        for label in range(labels.max() + 1):
            np.ctypeslib.as_array(problem.y, labels.shape)[:] = np.where(labels == label, 1, -1)
            model = liblinearutil.train(problem, liblinear.parameter(f"-s 1 -c {self.cost} -B 1 -q"))
            solutions.append(np.ctypeslib.as_array(model.w, (vectors.shape[1] + 1,)).astype(np.float32))
        weights = np.column_stack(solutions)
        return weights[:-1], weights[-1]
