"""Atomic writes, and UTF-8 text files and tables."""

import csv
import gzip
import hashlib
import re
import shutil
import zlib
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from phonolid.core.text import inert_text
from phonolid.errors import PhonolidError


@contextmanager
def atomic(target: Path) -> Iterator[Path]:
    """A path to write a file or a folder at, which becomes `target` only once it is complete."""
    scratch = target.with_name(f".{target.name}.partial")
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    try:
        yield scratch / target.name
        shutil.rmtree(target, ignore_errors=True)
        (scratch / target.name).replace(target)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def digest(text: str) -> str:
    """A short hash of the text: eight hexadecimal digits."""
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def read_text(path: Path) -> str:
    """The text of a UTF-8 file, less any byte order mark. A file that cannot be read raises PhonolidError."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PhonolidError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
    except OSError as error:
        raise PhonolidError(f"{path}: {error.strerror}") from None


def read_lines(path: Path) -> Generator[str]:
    """The lines of what `read_text` reads, one at a time and with their ends. A `.gz` is unpacked."""
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="surrogateescape") as file:
            for number, line in enumerate(file, start=1):
                if not line.isascii() and re.search("[\udc80-\udcff]", line):
                    raise PhonolidError(f"{path}:{number}: not UTF-8 text; save the file as UTF-8")
                yield line
    except (OSError, EOFError, zlib.error) as error:
        raise PhonolidError(f"{path}: {getattr(error, 'strerror', None) or error}") from None


def write_lines(path: Path, lines: Iterable[str]) -> None:
    """Write a UTF-8 file, with a line feed after each line."""
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def read_written_table(path: Path) -> list[dict[str, str]]:
    """The rows of a table that `write_table` wrote, each by the names of its columns."""
    return list(csv.DictReader(read_text(path).split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE))


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """Write a tab-separated table in which no spreadsheet finds a formula."""

    def cell(value: str | float) -> str:
        if isinstance(value, str):
            return inert_text(value)
        return f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)

    write_lines(path, ("\t".join(map(cell, row)) for row in (header, *rows)))


def require_replaceable_table(path: Path, column: str) -> None:
    """Stop unless a table can be written here: the file is new, or is an earlier one with this telling column."""
    if not path.absolute().parent.is_dir():
        raise PhonolidError(f"{path.parent}: no such folder")
    if path.exists() and column not in next(read_lines(path), column).split():
        raise PhonolidError(f"{path}: exists, and is no earlier output of this command. Choose another --out.")


def file_digest(path: Path) -> str:
    """The SHA-256 of a file's contents."""
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def file_stamp(path: Path) -> str:
    """A text that changes when the file does: its size and the time of its last change, or `missing`."""
    try:
        status = path.stat()
    except OSError, ValueError:
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns}"


def stamps_digest(paths: Iterable[Path]) -> str:
    """A digest of the names and stamps of some files."""
    return digest("".join(f"{path.name!a} {file_stamp(path)}" for path in paths))
