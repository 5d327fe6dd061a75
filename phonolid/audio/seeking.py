"""Any stretch of a track that can only be read from its start. Seeks in compressed audio are inexact."""

import os
import tempfile
from collections.abc import Callable, Iterator
from typing import IO

import numpy as np

from phonolid.audio.inputs import SPOOLED_BYTES
from phonolid.core.records import Floats

# Enough for a pass to find the length, one to choose the channels and one for each side of a call.
_MOST_PASSES = 4


class TrackReader:
    """It holds the last stretch read. To go back it decodes again, and after a few times it keeps a temporary file.

    So memory stays flat, and time stays in proportion to the track in whatever order it is read.
    `length` is in samples, and is None until the end has been reached.
    """

    def __init__(self, blocks: Callable[[], Iterator[Floats]], channels: int) -> None:
        self._start, self._nothing = blocks, np.zeros((0, channels), np.float32)
        self._passes = 0
        self._copy: IO[bytes] | None = None
        self._blocks: Iterator[Floats] = iter(())
        self._held: Floats = self._nothing
        self.length: int | None = None
        self._restart()

    def read(self, first: int, last: int) -> Floats:
        """`[sample, channel]`, shorter than asked for at the end of the track."""
        if self.length is not None:
            first, last = min(first, self.length), min(last, self.length)
        if first >= last:
            return self._nothing
        if first < self._decoded - len(self._held):
            if self._copy:
                return self._read_copy(self._copy, first, last)
            self._restart()
        self._decode(first, last)
        held_from = self._decoded - len(self._held)
        return self._held[first - held_from : last - held_from]

    def close(self) -> None:
        self._blocks, self._held = iter(()), self._nothing
        if self._copy:
            self._copy.close()

    def _restart(self) -> None:
        self._blocks, self._decoded, self._passes = self._start(), 0, self._passes + 1
        self._held = self._nothing
        if self._passes > _MOST_PASSES:
            self._copy = tempfile.SpooledTemporaryFile(SPOOLED_BYTES)  # noqa: SIM115 (`close` closes it)

    def _decode(self, first: int, last: int) -> None:
        """Go on until `last`, and let go of all before `first`."""
        if self._decoded >= last:
            return
        parts = [self._held[max(0, len(self._held) - (self._decoded - first)) :]]
        for block in self._blocks:
            if self._copy:
                self._copy.seek(0, os.SEEK_END)
                self._copy.write(block.tobytes())
            if self._decoded + len(block) > first:
                parts.append(block[max(0, first - self._decoded) :])
            self._decoded += len(block)
            if self._decoded >= last:
                break
        else:
            self.length = self._decoded
        self._held = np.concatenate(parts)

    def _read_copy(self, copy: IO[bytes], first: int, last: int) -> Floats:
        self._decode(last, last)
        channels = self._nothing.shape[1]
        row_bytes = channels * self._nothing.itemsize
        copy.seek(first * row_bytes)
        return np.frombuffer(bytearray(copy.read((last - first) * row_bytes)), np.float32).reshape(-1, channels)
