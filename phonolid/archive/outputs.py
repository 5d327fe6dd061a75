"""Where the lines for each source go: into one file or into a file each. Both resume after a kill."""

import hashlib
import itertools
import math
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from pydantic import ValidationError

from phonolid.archive.sources import Source
from phonolid.core.files import atomic, write_lines
from phonolid.core.locks import locked
from phonolid.core.records import Record
from phonolid.core.text import folded
from phonolid.errors import PhonolidError, raise_faults


class _Progress(Record):
    """How many `sources` the first so many `bytes` of a file answer, with hashes of those and of the `settings`."""

    settings: str
    sources: int = 0
    failures: int = 0
    bytes: int = 0
    chained_sources: str = ""


class GrowingFile:
    """A file that gains the lines of one source after another, with a hidden record of its progress beside it."""

    def __init__(self, path: Path, settings: str, header: Iterable[str]) -> None:
        self._path, self._record = path, path.with_name(f".{path.name}.progress")
        self._progress, self._header = _Progress(settings=settings), header

    def __enter__(self) -> Self:
        def refuse() -> None:
            raise PhonolidError(f"{self._path}: another phonolid is writing it")

        with ExitStack() as opened:
            lock = self._record.with_suffix(".lock")
            opened.enter_context(locked(lock, refuse))
            opened.callback(lock.unlink, missing_ok=True)
            if self._path.exists() and self._path.stat().st_size:
                self._progress = self._earlier_progress()
            self._save()
            self._file = opened.enter_context(self._path.open("ab"))
            # Anything further is of a source whose lines may not be whole.
            self._file.truncate(self._progress.bytes)
            if not self._progress.bytes:
                self._append(self._header)
            self._opened = opened.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def done(self) -> int:
        return self._progress.sources

    @property
    def failures(self) -> int:
        return self._progress.failures

    def pending(self, sources: Iterable[Source]) -> Iterator[Source]:
        """Those that the file does not answer yet. The others must be the first, in the order that they had."""
        remaining, chained = iter(sources), ""
        for source in itertools.islice(remaining, self._progress.sources):
            chained = _chained(chained, source)
        if chained != self._progress.chained_sources:
            raise self._refusal("was begun on other recordings, or on these in another order")
        return remaining

    def write(self, source: Source, lines: Iterable[str], failed: bool) -> None:
        progress = self._progress
        self._progress = progress.replaced(
            sources=progress.sources + 1,
            failures=progress.failures + failed,
            chained_sources=_chained(progress.chained_sources, source),
        )
        self._append(lines)

    def _append(self, lines: Iterable[str]) -> None:
        size = self._file.write("".join(f"{line}\n" for line in lines).encode(errors="backslashreplace"))
        self._file.flush()
        self._progress = self._progress.replaced(bytes=self._progress.bytes + size)
        self._save()

    def _save(self) -> None:
        unfinished = self._record.with_suffix(".next")
        unfinished.write_text(self._progress.model_dump_json(), "ascii")
        unfinished.replace(self._record)

    def _earlier_progress(self) -> _Progress:
        try:
            earlier = _Progress.model_validate_json(self._record.read_bytes())
        except FileNotFoundError, ValidationError:
            raise self._refusal("exists, and is no output that can be resumed") from None
        if earlier.settings != self._progress.settings:
            raise self._refusal("was begun with another model or other options")
        with self._path.open("rb") as file:
            file.seek(max(0, earlier.bytes - 1))
            if earlier.bytes and file.read(1) != b"\n":
                raise self._refusal("was changed after it was written")
        return earlier

    def _refusal(self, cause: str) -> PhonolidError:
        return PhonolidError(f"{self._path}: {cause}. Remove it, or choose another --out.")


class FolderOfFiles:
    """A file for each source, which appears whole. One that is there already is left as it is."""

    def __init__(self, folder: Path, suffix: str) -> None:
        self._folder, self._suffix = folder, suffix
        self.done = self.failures = 0

    def __enter__(self) -> Self:
        self._folder.mkdir(parents=True, exist_ok=True)
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def file_of(self, source: Source) -> Path:
        return self._folder / f"{distinct_name(source)}{self._suffix}"

    def pending(self, sources: Iterable[Source]) -> Iterator[Source]:
        require_distinct_names(sources, by_part=True)
        self.done = sum(os.path.exists(self.file_of(source)) for source in sources)
        return (source for source in sources if not os.path.exists(self.file_of(source)))

    def write(self, source: Source, lines: Iterable[str], failed: bool) -> None:
        self.failures += failed
        if not failed:
            with atomic(self.file_of(source)) as unfinished:
                write_lines(unfinished, lines)


def distinct_name(source: Source) -> str:
    """A source's name, with any channel and times."""
    channel, start, end = source.part
    times = [f"{start:g}", *([f"{end:g}"] if end < math.inf else [])] if start or end < math.inf else []
    return "-".join([source.name, *([] if channel is None else [f"c{channel}"]), *times])


def require_distinct_names(sources: Iterable[Source], by_part: bool) -> None:
    """Refuse recordings that an output would call by one name, or with `by_part` any two sources that it would."""
    first: dict[str, str] = {}
    faults = []
    for source in sources:
        name = "_".join(folded(distinct_name(source) if by_part else source.name).split())
        if name in first and not source.fault and (by_part or first[name] != source.path):
            faults.append(
                f"{first[name]} and {source.path} have one name, so they would be mixed up. Take them in turn."
            )
        first.setdefault(name, source.path)
    raise_faults(faults)


def _chained(earlier: str, source: Source) -> str:
    return hashlib.sha256(f"{earlier} {os.path.abspath(source.path)!a} {source.part}".encode()).hexdigest()  # noqa: PTH100
