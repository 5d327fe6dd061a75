"""Random access to a track that is only ever decoded from its start, since seeks in compressed audio are inexact."""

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
    """Reads any stretch of a track, given a function that yields its blocks from the start.

    It holds the last stretch read. To go back it decodes again, and after a few times it keeps a temporary file.
    So memory stays flat, and time stays in proportion to the track in whatever order it is read.
    `length` is in samples, and is None until the end has been reached.
    """

    def __init__(self, blocks: Callable[[], Iterator[Floats]], channels: int) -> None:
        self._blocks_from_start, self._no_samples = blocks, np.zeros((0, channels), np.float32)
        self._passes = 0
        self._copy: IO[bytes] | None = None
        self._blocks: Iterator[Floats] = iter(())
        self._held: Floats = self._no_samples
        self.length: int | None = None
        self._restart()

    def read(self, first: int, last: int) -> Floats:
        """`[sample, channel]` from sample `first` to before `last`, or to the end of the track if that is sooner."""
        if self.length is not None:
            first, last = min(first, self.length), min(last, self.length)
        if first >= last:
            return self._no_samples
        if first < self._decoded - len(self._held):
            if self._copy:
                return self._read_copy(self._copy, first, last)
            self._restart()
        self._decode(first, last)
        held_from = self._decoded - len(self._held)
        return self._held[first - held_from : last - held_from]

    def close(self) -> None:
        self._blocks, self._held = iter(()), self._no_samples
        if self._copy:
            self._copy.close()

    def _restart(self) -> None:
        self._blocks, self._decoded, self._passes = self._blocks_from_start(), 0, self._passes + 1
        self._held = self._no_samples
        if self._passes > _MOST_PASSES:
            self._copy = tempfile.SpooledTemporaryFile(SPOOLED_BYTES)  # noqa: SIM115 (`close` closes it)

    def _decode(self, first: int, last: int) -> None:
        """Decode up to sample `last`, and let go of all before `first`."""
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
        channels = self._no_samples.shape[1]
        row_bytes = channels * self._no_samples.itemsize
        copy.seek(first * row_bytes)
        return np.frombuffer(bytearray(copy.read((last - first) * row_bytes)), np.float32).reshape(-1, channels)
