"""Records on disk, as a JSON document beside an archive of their arrays. Nothing is pickled."""

import hashlib
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_jsonable_python

from phonolid.core.files import atomic, write_lines
from phonolid.core.kinds import UNKNOWN_KIND
from phonolid.core.records import Record
from phonolid.errors import PhonolidError

Arrays = Mapping[str, NDArray[Any]]


def separate_arrays(record: Record) -> tuple[Any, dict[str, NDArray[Any]]]:
    """A record as plain JSON values, and its arrays. Each is named by its place, as in `branches.0.weights`."""
    arrays = {}

    def with_names(value: Any, place: tuple[str, ...]) -> Any:
        if isinstance(value, np.ndarray):
            arrays[".".join(place)] = value
            return ".".join(place)
        if isinstance(value, dict):
            return {key: with_names(inner, (*place, key)) for key, inner in value.items()}
        if isinstance(value, list | tuple):
            return [with_names(inner, (*place, str(number))) for number, inner in enumerate(value)]
        return value

    return to_jsonable_python(with_names(record.model_dump(), ())), arrays


def content_digest(record: Record) -> str:
    """A hash of all of a record's values and arrays."""
    fields, arrays = separate_arrays(record)
    content = hashlib.sha256(json.dumps(fields).encode())
    for array in arrays.values():
        content.update(array.tobytes())
    return content.hexdigest()


def save(record: Record, folder: Path, name: str, **header: Any) -> None:
    """Write NAME.json, which holds `header` and the record, and NAME.npz with the record's arrays.

    The JSON names its archive by a hash, and waits as `.NAME.next.json` until that archive is in place.
    So wherever this is interrupted, the folder holds the old record or the new one, whole.
    """
    fields, arrays = separate_arrays(record)
    folder.mkdir(parents=True, exist_ok=True)
    current, waiting = _documents(folder, name)
    if waiting.exists() and (folder / f"{name}.npz").exists():
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(folder / f"{name}.npz") as archive:
            if _waiting_document(waiting, archive):
                waiting.replace(current)
    with atomic(folder / f"{name}.npz") as scratch:
        np.savez(scratch, **cast(Any, arrays))
        with zipfile.ZipFile(scratch) as archive:
            document = {**header, "archive": _archive_hash(archive), name: fields}
        write_lines(waiting, [json.dumps(document, ensure_ascii=False)])
    waiting.replace(current)


def load[T](record_type: type[T] | Any, folder: Path, name: str) -> T:
    """The record that `save` wrote under this name."""
    with opened(folder, name) as (document, arrays):
        return TypeAdapter(record_type).validate_python(document[name], context=arrays)


@contextmanager
def opened(
    folder: Path, name: str, error_type: type[PhonolidError] = PhonolidError
) -> Iterator[tuple[dict[str, Any], Arrays]]:
    """The document and the arrays of a saved record. Damage that is found within the block raises `error_type`."""
    current, waiting = _documents(folder, name)
    try:
        with (folder / f"{name}.npz").open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
            assert arrays.zip
            document = _waiting_document(waiting, arrays.zip) or json.loads(current.read_bytes())
            # The first release wrote no hash.
            if document.get("format") != 1 and document["archive"] != _archive_hash(arrays.zip):
                raise ValueError(f"{name}.json and {name}.npz were not written together")
            yield document, arrays
    except NotADirectoryError:
        raise error_type(f"{folder}: is a file, but a {name} is a folder") from None
    except PermissionError as error:
        raise error_type(f"{error.filename}: {error.strerror}") from None
    except FileNotFoundError as error:
        raise error_type(f"{folder}: holds no {name}: {Path(error.filename).name} is missing") from None
    except (OSError, ValueError, LookupError, TypeError, AttributeError, EOFError, zipfile.BadZipFile) as error:
        is_foreign = isinstance(error, ValidationError) and error.errors()[0]["type"] == UNKNOWN_KIND
        message = "has a part that this phonolid lacks" if is_foreign else "is damaged"
        raise error_type(f"{folder}: the {name} {message}: {_first_fault(error)}") from None


def in_single_precision(stored: Arrays) -> dict[str, NDArray[Any]]:
    """The arrays of a shipped record, the largest of which are stored in half precision."""
    return {place: array.astype(np.float32) if array.dtype == np.float16 else array for place, array in stored.items()}


def _first_fault(error: Exception) -> str:
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        place = ".".join(map(str, fault["loc"]))
        return f"{place}: {fault['msg']}" if place else fault["msg"].removeprefix("Value error, ")
    return str(error).partition("\n")[0]


def _documents(folder: Path, name: str) -> tuple[Path, Path]:
    """The paths of a record's current JSON document and of the one that waits for its archive."""
    return folder / f"{name}.json", folder / f".{name}.next.json"


def _waiting_document(path: Path, archive: zipfile.ZipFile) -> dict[str, Any] | None:
    """The document that an interrupted `save` left, if its archive had already taken the old one's place."""
    with suppress(FileNotFoundError, ValueError):
        document = json.loads(path.read_bytes())
        if document["archive"] == _archive_hash(archive):
            return document
    return None


def _archive_hash(archive: zipfile.ZipFile) -> str:
    """A hash of the names, sizes and CRCs in the archive's index, against which each array is checked as it is read."""
    index = " ".join(f"{entry.filename} {entry.file_size} {entry.CRC}" for entry in archive.infolist())
    return hashlib.sha256(index.encode()).hexdigest()
