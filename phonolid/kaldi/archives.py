"""Kaldi's binary archives of matrices."""

import struct
from collections.abc import Iterator
from pathlib import Path

import kaldi_native_io
import numpy as np

from phonolid.records import Floats


def matrix_entry(key: str, matrix: Floats) -> bytes:
    """One entry of an archive, as bytes, so that it can go down a pipe as well as into a file."""
    rows, columns = matrix.shape if matrix.size else (0, 0)
    header = f"{key} \0BFM ".encode() + struct.pack("<bibi", 4, rows, 4, columns)
    return header + np.ascontiguousarray(matrix, "<f4").tobytes()


def read_matrices(archive: Path) -> Iterator[Floats]:
    with kaldi_native_io.SequentialFloatMatrixReader(f"ark:{archive}") as reader:
        for _, matrix in reader:
            yield np.array(matrix)
