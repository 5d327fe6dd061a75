"""Runs a frame source over one shard of segments."""

from collections.abc import Iterator
from pathlib import Path

from phonolid import storage
from phonolid.audio.layout import Layout
from phonolid.corpus.kaldi_data import utterance_key
from phonolid.corpus.segments import read_segments, shard, sounds
from phonolid.kaldi.archives import matrix_entry, read_matrices
from phonolid.records import Floats
from phonolid.stages.job import Job
from phonolid.stages.source import read_source
from phonolid.storage import read_text, write_lines


class MakeFeatures(Job):
    segments: Path
    source: Path
    shard: int
    shards: int

    def run(self, out: Path, threads: int) -> None:
        segments = shard(read_segments(self.segments), self.shard, self.shards)
        source, offsets = read_source(self.source), []
        with (out / "feats.ark").open("wb") as archive:
            for segment, sound in zip(segments, sounds(segments), strict=True):
                key = utterance_key(segment)
                offsets.append(f"{key} {archive.tell() + len(key.encode()) + 1}")
                archive.write(matrix_entry(key, source.frames(sound), source.layout.grid))
        write_lines(out / "offsets.txt", offsets)
        storage.save(source.layout, out, "layout")


def read_layout(folder: Path) -> Layout:
    return storage.load(Layout, folder, "layout")


def read_features(*shards: Path) -> Iterator[Floats]:
    for folder in shards:
        width = read_layout(folder).width
        yield from (frames.reshape(-1, width) for frames in read_matrices(folder / "feats.ark"))


def feature_places(*shards: Path) -> dict[str, str]:
    """The entries of `feats.scp`."""
    entries = ((folder, line.split()) for folder in shards for line in read_text(folder / "offsets.txt").splitlines())
    return {key: f"{folder}/feats.ark:{offset}" for folder, (key, offset) in entries}
