"""Identifying many recordings, and writing what is found for each."""

import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from phonolid.archive.outputs import FolderOfFiles, GrowingFile
from phonolid.archive.sources import Source, Sources, for_each_source
from phonolid.audio.headerless import RawFormat
from phonolid.audio.recording import Recording
from phonolid.core.progress import StepProgress
from phonolid.inference.answer import Answer
from phonolid.inference.identifier import Identifier

# A file is decoded in order, so more would only wait.
_MOST_THREADS = 4

# For each source: its lines, and whether it failed.
Written = Iterator[tuple[Source, Iterable[str], bool]]


def identify_all(
    identifier: Identifier, sources: Iterable[Source], count: int, raw: RawFormat | None, cores: int
) -> Iterator[tuple[Source, list[Answer]]]:
    """The answers for about so many sources, in order. Cores that no source takes share the pieces of long ones."""
    threads = min(_MOST_THREADS, max(1, cores // max(1, count)))
    return for_each_source(partial(_answers, identifier, threads), _failure, sources, raw, cores)


def write_all(
    sources: Sources, work: Callable[[Iterable[Source]], Written], output: GrowingFile | FolderOfFiles | None
) -> bool:
    """Do the work that an output lacks, or all of it for standard output. Returns whether any source has failed."""
    if not output:
        failed = False
        for _, lines, has_failed in work(sources):
            sys.stdout.writelines(f"{line}\n" for line in lines)
            failed |= has_failed
        return failed
    with output, StepProgress("Listening", unit="recordings") as progress:
        pending, done = output.pending(sources), output.done
        if done:
            print(f"{done} recordings are done already.", file=sys.stderr)
        for number, written in enumerate(work(pending), start=done + 1):
            output.write(*written)
            progress.reach(number, max(number, sources.rough_count))
    if output.failures:
        print(f"error: {output.failures} could not be read.", file=sys.stderr)
    return bool(output.failures)


def _answers(identifier: Identifier, threads: int, recording: Recording, source: Source) -> list[Answer]:
    return identifier.answers(recording, source.path, threads, source.part)


def _failure(source: Source, cause: str) -> list[Answer]:
    return [Answer(path=source.path, channel=source.part.channel, status="error", error=cause)]
