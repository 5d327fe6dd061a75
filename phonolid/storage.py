"""Atomic writes, versioned records, and users' text files."""

import csv
import hashlib
import json
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from pydantic import TypeAdapter

from phonolid.errors import PhonolidError
from phonolid.records import Record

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
    """Write NAME.json, and NAME.npz with the record's arrays. Nothing is pickled."""
    arrays: dict[str, Any] = {}
    document = {"format": FORMAT_VERSION, name: record.model_dump(mode="json", context=arrays)}
    write_lines(folder / f"{name}.json", [json.dumps(document, ensure_ascii=False)])
    np.savez(folder / f"{name}.npz", **arrays)


def load(record_type: type[T] | Any, folder: Path, name: str) -> T:
    try:
        document = json.loads((folder / f"{name}.json").read_bytes())
        if document["format"] > FORMAT_VERSION:
            raise PhonolidError(
                f"{folder}: written in format {document['format']} by a newer phonolid; "
                f"this one reads format {FORMAT_VERSION}. Upgrade phonolid."
            )
        with np.load(folder / f"{name}.npz") as arrays:
            return TypeAdapter(record_type).validate_python(document[name], context=arrays)
    except FileNotFoundError as error:
        raise PhonolidError(f"{folder}: holds no {name}: {Path(error.filename).name} is missing") from None
    except (OSError, ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile) as error:
        raise PhonolidError(f"{folder}: the {name} is damaged: {str(error).splitlines()[0]}") from None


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
            return f"'{value}" if value.startswith(("=", "+", "-", "@", '"')) else value
        return f"{value:.6g}" if isinstance(value, float | np.floating) else str(value)

    write_lines(path, ("\t".join(map(cell, row)) for row in (header, *rows)))
