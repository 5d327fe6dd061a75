"""Segments: stretches of one channel, short enough to hold in memory."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np

from phonolid.audio.effects import Effect, apply_effect, seeded
from phonolid.audio.recording import Recording
from phonolid.audio.sound import Sound
from phonolid.corpus.manifest import Row
from phonolid.errors import PhonolidError
from phonolid.parallel import in_processes
from phonolid.storage import read_text, write_lines

T = TypeVar("T")

_FILE = "segments.jsonl"


class Segment(Row):
    """A `chunk` is all or part of its `parent`, a manifest row's channel. Its cuts and copies follow it."""

    channel: int
    end: float
    parent: str
    role: Literal["chunk", "cut", "copy"] = "chunk"
    effect: Effect | None = None


def write_segments(folder: Path, segments: Iterable[Segment]) -> None:
    write_lines(folder / _FILE, (segment.model_dump_json(exclude_defaults=True) for segment in segments))


def read_segments(*folders: Path) -> list[Segment]:
    lines = (line for folder in folders for line in read_text(folder / _FILE).split("\n"))
    return [Segment.model_validate_json(line) for line in lines if line]


def shard(segments: Sequence[Segment], number: int, shards: int) -> list[Segment]:
    """Consecutive segments with an equal share of the audio. No chunk is parted from its cuts and copies."""
    lengths = np.array([segment.end - segment.start + 0.01 for segment in segments])
    before = np.cumsum(lengths) - lengths
    chunk_starts = np.maximum.accumulate(before * [segment.role == "chunk" for segment in segments])
    return list(itertools.compress(segments, (chunk_starts * shards // lengths.sum()) == number))


def training_sample(segments: Sequence[Segment], minutes: float, seed: int) -> list[bool]:
    """A flag for each segment, set for about that much of the chunks and copies of `train` rows."""
    order = np.random.default_rng(seed).permutation(len(segments))
    seconds = np.array([(s.end - s.start) * (s.split != "dev" and s.role != "cut") for s in segments])
    before = np.empty(len(segments))
    before[order] = np.cumsum(seconds[order]) - seconds[order]
    return ((seconds > 0) & (before < 60 * minutes)).tolist()


def by_parent(segments: Iterable[Segment]) -> list[list[Segment]]:
    """The pieces of each channel of each row."""
    return [list(own) for _, own in itertools.groupby(segments, lambda segment: (segment.origin, segment.parent))]


def _blamed(row: Row, error: PhonolidError) -> PhonolidError:
    """A row of a folder has its path for its origin, which need not be said twice."""
    return PhonolidError(f"{row.origin}: {str(error).removeprefix(f'{row.origin}: ')}")


def for_each_row(
    rows: Iterable[Row], work: Callable[[Row, Recording], T], cores: int
) -> Iterator[tuple[Row, T | PhonolidError]]:
    """Each row with the outcome of `work`, or with its fault. Neighbouring rows of one file open it once."""

    def of_one_file(same_file: list[Row]) -> list[tuple[Row, T | PhonolidError]]:
        outcomes: list[tuple[Row, T | PhonolidError]] = []
        with ExitStack() as opened:
            recording = None
            for row in same_file:
                try:
                    recording = recording or opened.enter_context(Recording(Path(row.path)))
                    outcomes.append((row, work(row, recording)))
                except PhonolidError as error:
                    outcomes.append((row, _blamed(row, error)))
        return outcomes

    files = [list(same) for _, same in itertools.groupby(rows, lambda row: row.path)]
    return itertools.chain.from_iterable(in_processes(of_one_file, files, cores))


def sounds(segments: Iterable[Segment]) -> Iterator[Sound]:
    for path, of_path in itertools.groupby(segments, lambda segment: segment.path):
        same_file = list(of_path)
        segment = same_file[0]
        try:
            with Recording(Path(path)) as recording:
                for segment in same_file:
                    sound = recording.sound(segment.channel, segment.start, segment.end)
                    yield apply_effect(sound, segment.effect, seeded(segment.id)) if segment.effect else sound
        except PhonolidError as error:
            raise _blamed(segment, error) from None
