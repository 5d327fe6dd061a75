"""Kaldi's archives of matrices and vectors."""

import struct
from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path
from typing import BinaryIO

import numpy as np

from phonolid.core.records import Floats


def matrix_entry(key: str, matrix: Floats, quantisation_step: float | None = None) -> bytes:
    """One entry of an archive, as bytes, so that it can go down a pipe as well as into a file.

    Values on a `quantisation_step` are written in Kaldi's one-byte compression, which then loses nothing.
    """
    if quantisation_step and matrix.size:
        header = f"{key} \0BCM3 ".encode() + struct.pack(
            "<ffii", -128 * quantisation_step, 255 * quantisation_step, *matrix.shape
        )
        return header + np.rint(matrix / quantisation_step + 128).astype(np.uint8).tobytes()
    rows, columns = matrix.shape if matrix.size else (0, 0)
    header = f"{key} \0BFM ".encode() + struct.pack("<bibi", 4, rows, 4, columns)
    return header + np.ascontiguousarray(matrix, "<f4").tobytes()


def vector_entries(vectors: Floats) -> bytes:
    """A binary archive of the rows, whose keys are their numbers."""
    header = b" \0BFV " + struct.pack("<bi", 4, vectors.shape[1])
    return b"".join(b"%d" % number + header + row.tobytes() for number, row in enumerate(vectors.astype("<f4")))


def parse_vectors(text: bytes) -> dict[int, Floats]:
    """The vectors of a text archive whose keys are numbers, by key."""
    return {int(fields[0]): np.array(fields[2:-1], np.float32) for fields in map(bytes.split, text.splitlines())}


def batches(matrices: Iterable[Floats], rows: int) -> Iterator[list[Floats]]:
    """The matrices in batches of at least `rows` rows, each for one run of a program.

    The last batch has what is left, and may be empty.
    """
    batch: list[Floats] = []
    batch_rows = 0
    for matrix in matrices:
        batch.append(matrix)
        batch_rows += len(matrix)
        if batch_rows >= rows:
            yield batch
            batch, batch_rows = [], 0
    yield batch


def read_matrices(archive: Path) -> Iterator[Floats]:
    """The matrices of an archive of floats, or of what `matrix_entry` compressed, in order and without their keys."""
    with archive.open("rb") as file:
        # Each entry is its key, a mark with the type, and the sizes. The first two end in spaces.
        while _read_token(file):
            if _read_token(file) == b"\0BCM3":
                least, span, rows, columns = struct.unpack("<ffii", file.read(16))
                codes = np.frombuffer(file.read(rows * columns), np.uint8)
                values = np.multiply(codes, span / 255, dtype=np.float32)
                values += np.float32(least)
            else:
                _, rows, _, columns = struct.unpack("<bibi", file.read(10))
                values = np.fromfile(file, "<f4", rows * columns)
            yield values.reshape(rows, columns)


def _read_token(file: BinaryIO) -> bytes:
    return b"".join(takewhile(b" ".__ne__, iter(lambda: file.read(1), b"")))
