"""Runs a frame source over one shard of segments."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from phonolid.core import storage
from phonolid.core.files import read_text, write_lines
from phonolid.core.records import Floats
from phonolid.corpus.kaldi_data import utterance_key
from phonolid.corpus.segments import read_segments, shard, sounds
from phonolid.features.frame_format import FrameFormat
from phonolid.features.stored import read_source
from phonolid.kaldi.archives import matrix_entry, read_matrices
from phonolid.workflow.job import Job


class MakeFeatures(Job):
    segments: Path
    source: Path
    shard: int
    shards: int

    def run(self, out: Path, threads: int) -> None:
        segments = shard(read_segments(self.segments), self.shard, self.shards)
        stored = read_source(self.source)
        frame_format = stored.source.frame_format
        offsets = []
        with (out / "feats.ark").open("wb") as archive:
            for segment, sound in zip(segments, sounds(segments), strict=True):
                key = utterance_key(segment)
                # The matrix starts after its key and a space.
                offsets.append(f"{key} {archive.tell() + len(key.encode()) + 1}")
                archive.write(matrix_entry(key, stored.frames(sound), frame_format.quantisation_step))
        write_lines(out / "offsets.txt", offsets)
        storage.save(frame_format, out, "frame_format")


def read_frame_format(folder: Path) -> FrameFormat:
    return storage.load(FrameFormat, folder, "frame_format")


def read_features(*shards: Path) -> Iterator[Floats]:
    """The frames of each segment of these shards in turn, as (frames, width)."""
    for folder in shards:
        width = read_frame_format(folder).width
        yield from (frames.reshape(-1, width) for frames in read_matrices(folder / "feats.ark"))


class SpeechFrames:
    """The frames of each segment of these shards, without any padding. They are read anew for each pass."""

    def __init__(self, shards: Sequence[Path]) -> None:
        self._shards = shards

    def __iter__(self) -> Iterator[Floats]:
        for folder in self._shards:
            yield from map(read_frame_format(folder).without_padding, read_features(folder))


def feature_places(*shards: Path) -> dict[str, str]:
    """The entries of `feats.scp`: each utterance's archive and offset, by its key."""
    places = {}
    for folder in shards:
        for line in read_text(folder / "offsets.txt").splitlines():
            key, offset = line.split()
            places[key] = f"{folder}/feats.ark:{offset}"
    return places
