"""What extractors store: a row of n-gram counts, or of other statistics that add up, for each segment."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_matrix, hstack

from phonolid.core import storage
from phonolid.core.records import Array, Floats, Ints, Mask, Record


class Statistics(Record):
    """A sparse matrix `[segment, column]` of counts or sums, with each segment's `seconds` of speech.

    `widths[tokenizer][order - 1]` is the number of columns of that order.
    `values`, `columns` and `row_starts` are the matrix in CSR form.
    """

    widths: tuple[tuple[int, ...], ...]
    seconds: Array
    values: Array
    columns: Array
    row_starts: Array

    @classmethod
    def of(cls, counts: csr_matrix, widths: Sequence[Sequence[int]], seconds: Floats) -> Self:
        """The statistics that hold a sparse matrix `[segment, column]`."""
        return cls(
            widths=tuple(map(tuple, widths)),
            seconds=seconds,
            values=counts.data,
            columns=counts.indices,
            row_starts=counts.indptr,
        )

    @classmethod
    def of_sums(cls, rows: Sequence[Floats], widths: tuple[int, int], frame_rate: int) -> Self:
        """The statistics that hold dense rows, each of occupancies that add up to its frames, and then of sums.

        `widths` has the numbers of both, and `frame_rate` is in frames a second.
        """
        sums = np.array(rows, np.float32).reshape(-1, sum(widths))
        return cls(
            widths=(widths,),
            seconds=sums[:, : widths[0]].sum(axis=1, dtype=np.float64).round() / frame_rate,
            values=sums.ravel(),
            columns=np.tile(np.arange(sums.shape[1], dtype=np.int32), len(sums)),
            row_starts=sums.shape[1] * np.arange(len(sums) + 1),
        )

    @classmethod
    def stacked(cls, shards: Iterable[Self]) -> Self:
        """The shards' segments, in order. Buffers grow in place, so the whole is never in memory twice."""
        values, columns, seconds, lengths = bytearray(), bytearray(), [], [np.zeros(1, np.int64)]
        for shard in shards:
            values += np.ascontiguousarray(shard.values, np.float32).data
            columns += np.ascontiguousarray(shard.columns, np.int32).data
            seconds.append(shard.seconds)
            lengths.append(np.diff(shard.row_starts))
        return cls(
            widths=shard.widths,
            seconds=np.concatenate(seconds),
            values=np.frombuffer(values, np.float32),
            columns=np.frombuffer(columns, np.int32),
            row_starts=np.concatenate(lengths).cumsum(),
        )

    @classmethod
    def side_by_side(cls, banks: Sequence[Self]) -> Self:
        """The columns of several banks joined, for the same segments."""
        if len(banks) == 1:
            return banks[0]
        widths = [tokenizer for bank in banks for tokenizer in bank.widths]
        return cls.of(hstack([bank.matrix for bank in banks], "csr"), widths, banks[0].seconds)

    @property
    def matrix(self) -> csr_matrix:
        """The counts or sums, `[segment, column]`."""
        shape = (len(self.seconds), sum(map(sum, self.widths)))
        return csr_matrix((self.values, self.columns, self.row_starts), shape)

    def rows(self, chosen: Mask | Ints) -> Self:
        """The statistics of the chosen segments."""
        return self.of(self.matrix[chosen], self.widths, self.seconds[chosen])

    def summed(self, owners: Ints) -> Self:
        """The rows added up by owner, as a recording's pieces are. `owners[row]` is the row that it is added to."""
        membership = csr_matrix((np.ones(len(owners), np.float32), (owners, np.arange(len(owners)))))
        return self.of((membership @ self.matrix).sorted_indices(), self.widths, membership @ self.seconds)

    def plus(self, other: Self) -> Self:
        """The sum of two that have one row each."""
        return self.of(self.matrix + other.matrix, self.widths, self.seconds + other.seconds)

    def class_sums(self, labels: Ints, rows: Mask) -> Floats:
        """`[class, column]`: the sum of the chosen rows of each class. A class that has none of them gets zeros."""
        members = (labels == np.arange(labels.max() + 1)[:, None]) & rows
        return (csr_matrix(members, dtype=np.float32) @ self.matrix).toarray()

    def tokenizer(self, number: int, orders: int | None = None) -> Self:
        """One tokenizer's counts, up to an order."""
        first, widths = sum(map(sum, self.widths[:number])), self.widths[number][:orders]
        return self.of(self.matrix[:, first : first + sum(widths)], [widths], self.seconds)


def column_orders(widths: Iterable[Sequence[int]]) -> Ints:
    """The n-gram order of each column, from the `widths` of statistics."""
    orders = [np.repeat(np.arange(1, len(by_order) + 1, dtype=np.int8), by_order) for by_order in widths]
    return np.concatenate(orders)


def read_shards(extractors: Sequence[Sequence[Path]], rows: Mask | None = None) -> Iterator[Statistics]:
    """The extractors' statistics side by side, a shard at a time, and of the chosen rows alone."""
    first = 0
    for folders in zip(*extractors, strict=True):
        shard = Statistics.side_by_side([storage.load(Statistics, folder, "statistics") for folder in folders])
        yield shard if rows is None else shard.rows(rows[first : first + len(shard.seconds)])
        first += len(shard.seconds)


def unit_rows(vectors: Floats) -> Floats:
    """The rows, each at unit length."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)


def mean_frames(statistics: Statistics) -> Floats:
    """`[segment, value]`, from rows that hold a number of frames and then their sum."""
    sums = statistics.matrix.toarray().astype(np.float64)
    return sums[:, 1:] / np.maximum(sums[:, :1], 1)
