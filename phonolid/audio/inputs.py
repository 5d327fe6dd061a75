"""The bytes of a recording, from a file, a pipe, memory or a file object."""

import io
import os
import shutil
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import IO

Encoded = Path | bytes | bytearray | memoryview | IO[bytes]

# What a temporary file may hold before it moves from memory to the disk.
SPOOLED_BYTES = 32 << 20


class Cursor:
    """A read-only view of a seekable file from `offset` on, with a position of its own.

    It has no name, so FFmpeg can judge it by its contents alone.
    """

    def __init__(self, file: IO[bytes], offset: int = 0) -> None:
        self._file, self._offset, self._position = file, offset, 0
        self.size = file.seek(0, os.SEEK_END) - offset

    def after(self, offset: int) -> Cursor:
        """A new view of the same file that starts `offset` bytes into this one."""
        return Cursor(self._file, self._offset + offset)

    def peek(self, position: int, size: int) -> bytes:
        """Up to `size` bytes from `position`, without moving the cursor."""
        self._file.seek(self._offset + position)
        return self._file.read(size)

    def read(self, size: int) -> bytes:
        # A damaged header can point anywhere, even beyond what the system can seek to.
        data = self.peek(self._position, size) if 0 <= self._position < self.size else b""
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + {os.SEEK_SET: 0, os.SEEK_CUR: self._position, os.SEEK_END: self.size}[whence]
        return self._position

    def tell(self) -> int:
        return self._position


def open_bytes(source: Encoded, opened: ExitStack) -> Cursor:
    """All of the source's bytes. What this opens, `opened` closes; a caller's own file stays open."""
    if isinstance(source, bytes | bytearray | memoryview):
        return Cursor(io.BytesIO(source))
    if isinstance(source, io.TextIOBase):
        raise ValueError("it was opened as text, and not with the mode 'rb'")
    file = opened.enter_context(source.open("rb", buffering=0)) if isinstance(source, Path) else source
    if isinstance(file, io.IOBase) and file.seekable():
        return Cursor(file)
    # A pipe is copied, since many formats keep their index at the end.
    copy = opened.enter_context(tempfile.SpooledTemporaryFile(SPOOLED_BYTES))  # noqa: SIM115 (`opened` closes it)
    shutil.copyfileobj(file, copy)
    return Cursor(copy)
