"""The recordings that a command is given, as files, folders or manifests, and working through them on all cores."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import IO, NamedTuple

from phonolid.audio.headerless import RawFormat
from phonolid.audio.recording import Part, Recording
from phonolid.core.parallel import in_processes
from phonolid.core.text import inert_path, user_path
from phonolid.corpus.folders import recordings_in
from phonolid.corpus.manifest import is_a_manifest, open_listing, parse_row
from phonolid.errors import AudioError, PhonolidError, cause_of

STANDARD_INPUT = "-"

_PLACES = ("path", "channel", "start", "end")


class Source(NamedTuple):
    """A recording, or a `part` of one. A manifest's row has its other `cells`, and any `fault` that it has."""

    path: str
    part: Part = Part()
    cells: Mapping[str, str] = {}
    fault: str | None = None

    @property
    def name(self) -> str:
        """What its recording is called in other tools' formats, and in a folder of outputs."""
        return "stdin" if self.path == STANDARD_INPUT else Path(self.path).stem


class Sources:
    """All that some arguments name. Manifests are read a row at a time, anew for each pass."""

    def __init__(self, arguments: Sequence[str]) -> None:
        self.columns: dict[str, None] = {}
        self.rough_count = 0
        self._found = list(map(self._find, arguments))

    def __iter__(self) -> Iterator[Source]:
        for found in self._found:
            yield from _listed(found) if isinstance(found, Path) else found

    def _find(self, argument: str) -> Path | list[Source]:
        """A manifest's path, or else the argument's sources."""
        if not _names_a_manifest(argument):
            sources = list(map(Source, _files(argument)))
            self.rough_count += len(sources)
            return sources
        try:
            with open_listing(user_path(argument), labelled=False) as listing:
                self.columns |= dict.fromkeys(name for name in listing.columns if name and name not in _PLACES)
                self.rough_count += listing.rough_count
        except PhonolidError as error:
            # A note among the recordings must not cost those their answers.
            self.rough_count += 1
            return [Source(argument, fault=str(error))]
        return user_path(argument)


def _names_a_manifest(argument: str) -> bool:
    return os.path.isfile(user_path(argument)) and is_a_manifest(Path(argument))


def _files(argument: str) -> list[str]:
    """A folder's recordings, or else the argument itself, so that a folder with none gets its error line too."""
    is_folder = argument not in ("", STANDARD_INPUT) and os.path.isdir(user_path(argument))
    found = recordings_in(user_path(argument)) if is_folder else []
    return [_not_standard_input(str(path)) for path in found] or [argument]


def _not_standard_input(path: str) -> str:
    return inert_path(path) if path == STANDARD_INPUT else path


def _listed(manifest: Path) -> Iterator[Source]:
    with open_listing(manifest, labelled=False) as listing:
        for line, cells in listing.entries:
            try:
                row = parse_row(manifest, line, cells, listing)
            except ValueError as error:
                yield Source(f"{manifest}:{line}", fault=f"{manifest}:{line}: {error}")
            else:
                assert isinstance(cells, dict)
                others = {name: cell for name, cell in cells.items() if name not in _PLACES}
                yield Source(_not_standard_input(row.path), row.stretch, others)


class _Worker[T]:
    """Does the work on one source. A recording stays open while parts of it follow, to be decoded only once."""

    def __init__(
        self, work: Callable[[Recording, Source], T], failure: Callable[[Source, str], T], raw: RawFormat | None
    ) -> None:
        self._work, self._failure, self._raw = work, failure, raw
        self._opened = ExitStack()
        self._recordings: dict[str, Recording] = {}

    def __call__(self, source: Source) -> tuple[Source, T | None]:
        """Not every way of starting a process passes pipes on, so those get None, and are left to the first."""
        is_file = source.path != STANDARD_INPUT and os.path.isfile(user_path(source.path))
        return source, self.attempt(source) if is_file else None

    def attempt(self, source: Source) -> T:
        if source.fault:
            return self._failure(source, source.fault)
        try:
            if source.path not in self._recordings:
                self.close()
                self._recordings[source.path] = self._opened.enter_context(self._open(source.path))
            result = self._work(self._recordings[source.path], source)
        except Exception as error:  # Whatever goes wrong with one file must not cost the others their answers.
            self.close()
            return self._failure(source, cause_of(error, source.path))
        if source.part == Part():
            self.close()
        return result

    def if_killed(self, source: Source) -> tuple[Source, T]:
        cause = f"{source.path}: the process that read it was killed, perhaps for lack of memory"
        return source, self._failure(source, cause)

    def close(self) -> None:
        self._opened.close()
        self._recordings.clear()

    def _open(self, path: str) -> Recording:
        if path == STANDARD_INPUT:
            return Recording(standard_input(), self._raw, "standard input")
        return Recording(user_path(path), self._raw)


def for_each_source[T](
    work: Callable[[Recording, Source], T],
    failure: Callable[[Source, str], T],
    sources: Iterable[Source],
    raw: RawFormat | None,
    cores: int,
) -> Iterator[tuple[Source, T]]:
    """Each source in turn, with the result of `work` or with what `failure` makes of it and the cause."""
    with (
        closing(_Worker(work, failure, raw)) as worker,
        closing(_Worker(work, failure, raw)) as here,
        closing(in_processes(worker, sources, cores, worker.if_killed)) as results,
    ):
        for source, result in results:
            yield source, here.attempt(source) if result is None else result


def standard_input() -> IO[bytes]:
    if not sys.stdin or sys.stdin.isatty():
        raise AudioError("standard input is a terminal, or closed. Pipe audio into it.")
    return sys.stdin.buffer
