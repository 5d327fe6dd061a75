"""Atomic writes, versioned records, and users' text files."""

import csv
import hashlib
import json
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter

from phonolid.errors import PhonolidError
from phonolid.records import Record
from phonolid.text import inert_text

FORMAT_VERSION = 1

T = TypeVar("T")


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


def save(record: Record, folder: Path, name: str) -> None:
    """Write NAME.json, and NAME.npz with the record's arrays. Nothing is pickled.

    The JSON names its archive by a checksum, and waits as `.NAME.next.json` until that archive is in place.
    So wherever this is interrupted, the folder holds the old record or the new one, whole.
    """
    arrays: dict[str, Any] = {}
    fields = record.model_dump(mode="json", context=arrays)
    folder.mkdir(parents=True, exist_ok=True)
    current, waiting = _documents(folder, name)
    if waiting.exists() and (folder / f"{name}.npz").exists():
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(folder / f"{name}.npz") as archive:
            if _waiting_document(waiting, archive):
                waiting.replace(current)
    with atomic(folder / f"{name}.npz") as scratch:
        np.savez(scratch, **arrays)
        with zipfile.ZipFile(scratch) as archive:
            document = {"format": FORMAT_VERSION, "archive": _checksum(archive), name: fields}
        write_lines(waiting, [json.dumps(document, ensure_ascii=False)])
    waiting.replace(current)


def load(record_type: type[T] | Any, folder: Path, name: str) -> T:
    current, waiting = _documents(folder, name)
    try:
        with (folder / f"{name}.npz").open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            assert arrays.zip
            document = _waiting_document(waiting, arrays.zip) or json.loads(current.read_bytes())
            _require_known_format(document, folder)
            if "archive" in document and document["archive"] != _checksum(arrays.zip):
                raise ValueError(f"{name}.json and {name}.npz were not written together")
            return TypeAdapter(record_type).validate_python(document[name], context=arrays)
    except NotADirectoryError:
        raise PhonolidError(f"{folder}: is a file, but a {name} is a folder") from None
    except PermissionError as error:
        raise PhonolidError(f"{error.filename}: {error.strerror}") from None
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        # A later format need not have the same archive.
        with suppress(OSError, ValueError, KeyError, TypeError):
            _require_known_format(json.loads(current.read_bytes()), folder)
        if isinstance(error, FileNotFoundError):
            raise PhonolidError(f"{folder}: holds no {name}: {Path(error.filename).name} is missing") from None
        raise PhonolidError(f"{folder}: the {name} is damaged: {str(error).splitlines()[0]}") from None


def _documents(folder: Path, name: str) -> tuple[Path, Path]:
    return folder / f"{name}.json", folder / f".{name}.next.json"


def _waiting_document(path: Path, archive: zipfile.ZipFile) -> dict[str, Any] | None:
    """The document that an interrupted `save` left, if its archive had already taken the old one's place."""
    with suppress(FileNotFoundError, ValueError):
        document = json.loads(path.read_bytes())
        if document["archive"] == _checksum(archive):
            return document
    return None


def _checksum(archive: zipfile.ZipFile) -> str:
    """From the CRCs in the archive's index, against which each array is checked as it is read."""
    return digest(" ".join(f"{entry.filename} {entry.file_size} {entry.CRC}" for entry in archive.infolist()))


def _require_known_format(document: dict[str, Any], folder: Path) -> None:
    if document["format"] > FORMAT_VERSION:
        raise PhonolidError(
            f"{folder}: written in format {document['format']} by a newer phonolid; "
            f"this one reads format {FORMAT_VERSION}. Upgrade phonolid."
        )


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PhonolidError(f"{path}:{line}: not UTF-8 text; save the file as UTF-8") from None
    except OSError as error:
        raise PhonolidError(f"{path}: {error.strerror}") from None


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def read_own_table(path: Path) -> list[dict[str, str]]:
    """One that `write_table` wrote."""
    return list(csv.DictReader(read_text(path).split("\n"), delimiter="\t", quoting=csv.QUOTE_NONE))


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[str | float]]) -> None:
    """Write a tab-separated table in which no spreadsheet finds a formula."""

    def cell(value: str | float) -> str:
        if isinstance(value, str):
            return inert_text(value)
        return f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)

    write_lines(path, ("\t".join(map(cell, row)) for row in (header, *rows)))
