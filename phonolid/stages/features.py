"""Runs a frame source over one shard of segments."""

from collections.abc import Iterator
from pathlib import Path

from phonolid.audio.mfcc import Mfcc
from phonolid.corpus.kaldi_data import utterance_key
from phonolid.corpus.segments import read_segments, shard, sounds
from phonolid.kaldi.archives import matrix_entry, read_matrices
from phonolid.records import Floats
from phonolid.stages.job import Job
from phonolid.storage import read_text, write_lines


class MakeFeatures(Job):
    segments: Path
    source: Mfcc
    shard: int
    shards: int

    def run(self, out: Path, threads: int) -> None:
        segments = shard(read_segments(self.segments), self.shard, self.shards)
        offsets = []
        with (out / "feats.ark").open("wb") as archive:
            for segment, sound in zip(segments, sounds(segments), strict=True):
                key = utterance_key(segment)
                offsets.append(f"{key} {archive.tell() + len(key.encode()) + 1}")
                archive.write(matrix_entry(key, self.source.frames(sound)))
        write_lines(out / "offsets.txt", offsets)


def read_features(*shards: Path) -> Iterator[Floats]:
    for folder in shards:
        yield from read_matrices(folder / "feats.ark")


def feature_places(*shards: Path) -> dict[str, str]:
    """The entries of `feats.scp`."""
    entries = ((folder, line.split()) for folder in shards for line in read_text(folder / "offsets.txt").splitlines())
    return {key: f"{folder}/feats.ark:{offset}" for folder, (key, offset) in entries}
