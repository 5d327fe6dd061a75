"""From counts to bag-of-n-gram vectors. They are never centred, so they stay sparse."""

import numpy as np
from pydantic import Field
from scipy.sparse import csr_matrix

from phonolid.core.kernels import kernel
from phonolid.core.records import Array, Floats, Ints, Record
from phonolid.core.statistics import Statistics


class WeightingSettings(Record):
    """How counts become vectors: frequency ** power / (its training mean) ** rarity.

    The papers' vectors have a `power` of 1, a `rarity` of 0 and no `unit_length`.
    """

    power: float = Field(default=0.5, gt=0, le=1, description="Applied to relative frequencies.")
    rarity: float = Field(default=0.25, ge=0, le=1, description="How much rare n-grams are raised.")
    unit_length: bool = Field(default=True, description="Give each tokenizer's part the same length, 1 in all.")

    def fit(self, statistics: Statistics) -> Weighting:
        """The weighting, with each n-gram's scale taken from these training counts."""
        frequencies = relative_frequencies(statistics)
        means = np.asarray(frequencies.sum(axis=0)).ravel() / frequencies.shape[0]
        scales = np.power(means, -self.rarity, out=np.zeros_like(means), where=means > 0)
        return Weighting(power=self.power, scales=scales, unit_length=self.unit_length)


class Weighting(Record):
    """Raises relative frequencies to a `power`, and multiplies them by `scales[column]`, which is 0 for unseen ones."""

    power: float
    scales: Array
    unit_length: bool

    def apply(self, statistics: Statistics) -> csr_matrix:
        """`[segment, column]`: the bag-of-n-gram vectors."""
        vectors = relative_frequencies(statistics)
        vectors.data **= self.power
        vectors.data *= self.scales[vectors.indices]
        if self.unit_length:
            ends = np.cumsum([sum(widths) for widths in statistics.widths])
            _normalise(vectors.data, vectors.indices, vectors.indptr, ends, True)
            vectors.data /= len(ends) ** 0.5
        return vectors


def relative_frequencies(statistics: Statistics) -> csr_matrix:
    """`[segment, column]`: each count, divided by the sum of those of its tokenizer and order."""
    frequencies = statistics.matrix
    frequencies.data = frequencies.data.copy()
    ends = np.cumsum([width for widths in statistics.widths for width in widths])
    _normalise(frequencies.data, frequencies.indices, frequencies.indptr, ends, False)
    return frequencies


@kernel
def _normalise(values: Floats, columns: Ints, row_starts: Ints, block_ends: Ints, euclidean: bool) -> None:
    """Scale each block of columns in each row of a CSR matrix, in place: to length 1 if `euclidean`, else to sum 1."""
    for row in range(len(row_starts) - 1):
        first = row_starts[row]
        for end in block_ends:
            block = values[first : first + np.searchsorted(columns[first : row_starts[row + 1]], end)]
            norm = 0.0
            for i in range(len(block)):
                norm += block[i] * block[i] if euclidean else block[i]
            if norm > 0:
                block *= np.float32(norm**-0.5 if euclidean else 1 / norm)
            first += len(block)
