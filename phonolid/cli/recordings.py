"""The AUDIO arguments of a command, and working through them on all cores."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from functools import partial
from itertools import compress

from phonolid.audio.headerless import RawFormat
from phonolid.audio.recording import Recording
from phonolid.cli.models import STANDARD_INPUT
from phonolid.core.parallel import in_processes
from phonolid.core.text import inert_path, user_path
from phonolid.corpus.folders import recordings_in
from phonolid.errors import AudioError, cause_of


def recordings(arguments: Sequence[str]) -> Iterator[str]:
    """The arguments, with a folder's recordings in the place of each folder."""
    for argument in arguments:
        is_folder = argument not in ("", STANDARD_INPUT) and os.path.isdir(user_path(argument))
        found = recordings_in(user_path(argument)) if is_folder else []
        yield from (inert_path(str(path)) if str(path) == STANDARD_INPUT else str(path) for path in found)
        if not found:
            # So a folder with no recordings gets its error line too.
            yield argument


def for_each_recording[T](
    work: Callable[[Recording, str], T],
    failure: Callable[[str, str], T],
    paths: Sequence[str],
    raw: RawFormat | None,
    cores: int,
) -> Iterator[T]:
    """For each path in turn, the result of `work`, or what `failure` makes of the path and the cause."""
    attempt = partial(_attempt, work, failure, raw)
    # Not every way of starting a process passes pipes on, so those are read in this one.
    are_files = [path != STANDARD_INPUT and os.path.isfile(user_path(path)) for path in paths]

    def if_killed(path: str) -> T:
        return failure(path, f"{path}: the process that read it was killed, perhaps for lack of memory")

    with closing(in_processes(attempt, list(compress(paths, are_files)), cores, if_killed)) as of_files:
        for path, is_file in zip(paths, are_files, strict=True):
            yield next(of_files) if is_file else attempt(path)


def printable(text: str) -> str:
    return text if text.isprintable() else repr(text)


def line_start(path: str | None, channel: int | None, track: int | None = None) -> str:
    """The first cell of a recording's line of text, which names any channel and track."""
    name = printable(path or "")
    name = name if name == STANDARD_INPUT else inert_path(name)
    if track is not None:
        return f"{name} (track {track}, channel {channel})"
    return name if channel is None else f"{name} (channel {channel})"


def _attempt[T](
    work: Callable[[Recording, str], T], failure: Callable[[str, str], T], raw: RawFormat | None, path: str
) -> T:
    try:
        with _open(path, raw) as recording:
            return work(recording, path)
    except Exception as error:  # Whatever goes wrong with one file must not cost the others their answers.
        return failure(path, cause_of(error, path))


@contextmanager
def _open(path: str, raw: RawFormat | None) -> Iterator[Recording]:
    if path != STANDARD_INPUT:
        with Recording(user_path(path), raw) as recording:
            yield recording
        return
    if not sys.stdin or sys.stdin.isatty():
        raise AudioError("standard input is a terminal, or closed. Pipe audio into it, or name a file.")
    with Recording(sys.stdin.buffer, raw, "standard input") as recording:
        yield recording
