"""Segments: stretches of one channel, short enough to hold in memory."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

import numpy as np

from phonolid.audio.effects import Effect, apply_effect, seeded
from phonolid.audio.recording import Recording
from phonolid.audio.sound import Sound
from phonolid.corpus.manifest import Row
from phonolid.errors import PhonolidError
from phonolid.storage import read_text, write_lines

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


@contextmanager
def blaming(row: Row) -> Iterator[None]:
    """Name the manifest line in errors about its audio."""
    try:
        yield
    except PhonolidError as error:
        raise PhonolidError(f"{row.origin}: {error}") from None


def sounds(segments: Iterable[Segment]) -> Iterator[Sound]:
    for path, of_path in itertools.groupby(segments, lambda segment: segment.path):
        same_file = list(of_path)
        with blaming(same_file[0]), Recording(Path(path)) as recording:
            for segment in same_file:
                sound = recording.sound(segment.channel, segment.start, segment.end)
                yield apply_effect(sound, segment.effect, seeded(segment.id)) if segment.effect else sound
