"""Kaldi's binary archives of matrices."""

import struct
from collections.abc import Iterator
from pathlib import Path

import kaldi_native_io
import numpy as np

from phonolid.records import Floats


def matrix_entry(key: str, matrix: Floats, grid: float | None = None) -> bytes:
    """One entry of an archive, as bytes, so that it can go down a pipe as well as into a file.

    Values on a `grid` are written in Kaldi's one-byte compression, which then loses nothing.
    """
    if grid and matrix.size:
        header = f"{key} \0BCM3 ".encode() + struct.pack("<ffii", -128 * grid, 255 * grid, *matrix.shape)
        return header + np.rint(matrix / grid + 128).astype(np.uint8).tobytes()
    rows, columns = matrix.shape if matrix.size else (0, 0)
    header = f"{key} \0BFM ".encode() + struct.pack("<bibi", 4, rows, 4, columns)
    return header + np.ascontiguousarray(matrix, "<f4").tobytes()


def read_matrices(archive: Path) -> Iterator[Floats]:
    with kaldi_native_io.SequentialFloatMatrixReader(f"ark:{archive}") as reader:
        for _, matrix in reader:
            yield np.array(matrix)
