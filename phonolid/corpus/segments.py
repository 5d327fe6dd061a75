"""Segments: stretches of one channel, short enough to hold in memory."""

import itertools
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np

from phonolid.audio.augmentation import Augmentation, augment
from phonolid.audio.recording import Recording
from phonolid.audio.sound import Sound
from phonolid.core.files import read_text, write_lines
from phonolid.core.parallel import in_processes
from phonolid.core.progress import with_progress
from phonolid.core.randomness import seeded
from phonolid.corpus.manifest import Row
from phonolid.errors import AudioError, PhonolidError, cause_of

_FILE = "segments.jsonl"
# Added to each length, so that empty segments are shared out too.
_OVERHEAD_SECONDS = 0.01


class Segment(Row):
    """A stretch of one channel of one recording. Its `parent` is the id of that channel of its manifest row.

    A `chunk` is all or part of its parent. Its cuts and its copies, each augmented by an `effect`, follow it in a list.
    """

    channel: int
    end: float
    parent: str
    role: Literal["chunk", "cut", "copy"] = "chunk"
    effect: Augmentation | None = None


def write_segments(folder: Path, segments: Iterable[Segment]) -> None:
    write_lines(folder / _FILE, (segment.model_dump_json(exclude_defaults=True) for segment in segments))


def read_segments(*folders: Path) -> list[Segment]:
    """The segments that `write_segments` left in these folders, in order."""
    lines = (line for folder in folders for line in read_text(folder / _FILE).split("\n"))
    return [Segment.model_validate_json(line) for line in lines if line]


def shard(segments: Sequence[Segment], number: int, shards: int) -> list[Segment]:
    """One of `shards` runs of consecutive segments, with equal shares of the audio. `number` counts from 0.

    No chunk is parted from its cuts and copies.
    """
    lengths = np.array([segment.end - segment.start + _OVERHEAD_SECONDS for segment in segments])
    before = np.cumsum(lengths) - lengths
    chunk_starts = np.maximum.accumulate(before * [segment.role == "chunk" for segment in segments])
    return list(itertools.compress(segments, (chunk_starts * shards // lengths.sum()) == number))


def training_sample(segments: Sequence[Segment], minutes: float, seed: int) -> list[bool]:
    """A flag for each segment, set for a random sample of about `minutes` of the chunks and copies of `train` rows."""
    order = np.random.default_rng(seed).permutation(len(segments))
    eligible = [segment.split != "dev" and segment.role != "cut" for segment in segments]
    seconds = np.array([segment.end - segment.start for segment in segments]) * eligible
    before = np.empty(len(segments))
    before[order] = np.cumsum(seconds[order]) - seconds[order]
    return ((seconds > 0) & (before < 60 * minutes)).tolist()


def by_parent(segments: Iterable[Segment]) -> list[list[Segment]]:
    """The segments of each channel of each row, which must be consecutive."""
    return [
        list(siblings) for _, siblings in itertools.groupby(segments, lambda segment: (segment.origin, segment.parent))
    ]


def by_file[R: Row](rows: Iterable[R]) -> list[list[R]]:
    """The rows of each file, in the order in which the files first appear. Each opening decodes from the start."""
    groups = defaultdict(list)
    for row in rows:
        groups[row.path].append(row)
    return list(groups.values())


def _blamed(row: Row, error: Exception) -> AudioError:
    """The error, with the row's origin before it. A row of a folder has its path for that, which is said once."""
    return AudioError(f"{row.origin}: {cause_of(error, row.path).removeprefix(f'{row.origin}: ')}")


class Outcome[T](NamedTuple):
    """The result or the fault of one row. A file's last row has the `warning` of any audio that was lost from it."""

    row: Row
    result: T | PhonolidError
    warning: str | None = None


def for_each_row[T](rows: Iterable[Row], work: Callable[[Row, Recording], T], cores: int) -> Iterator[Outcome[T]]:
    """Each row with the result of `work`, or with its fault. The rows of one file come together, and open it once."""
    files = by_file(rows)
    outcomes = in_processes(partial(_work_on_file, work), files, cores, if_killed=_killed)
    return itertools.chain.from_iterable(with_progress(outcomes, "Reading", len(files), "files"))


def _work_on_file[T](work: Callable[[Row, Recording], T], same_file: list[Row]) -> list[Outcome[T]]:
    outcomes: list[Outcome[T]] = []
    with ExitStack() as opened:
        recording = None
        for row in same_file:
            try:
                recording = recording or opened.enter_context(Recording(Path(row.path)))
                outcomes.append(Outcome(row, work(row, recording)))
            except Exception as error:  # Whatever goes wrong with one file is listed with the other faults.
                outcomes.append(Outcome(row, _blamed(row, error)))
    if recording and (warning := recording.warning()):
        outcomes[-1] = outcomes[-1]._replace(warning=f"{row.place}: {warning}")
    return outcomes


def _killed(same_file: list[Row]) -> list[Outcome[Any]]:
    error = PhonolidError(f"{same_file[0].path}: the process that read it was killed, perhaps for lack of memory")
    return [Outcome(row, _blamed(row, error)) for row in same_file]


def sounds(segments: Iterable[Segment]) -> Iterator[Sound]:
    """The audio of each segment, augmented if it is a copy. Consecutive segments of one file open it once."""
    for path, of_path in itertools.groupby(segments, lambda segment: segment.path):
        same_file = list(of_path)
        segment = same_file[0]
        try:
            with Recording(Path(path)) as recording:
                for segment in same_file:
                    sound = recording.sound(segment.channel, segment.start, segment.end)
                    yield augment(sound, segment.effect, seeded(segment.id)) if segment.effect else sound
        except PhonolidError as error:
            raise _blamed(segment, error) from None
