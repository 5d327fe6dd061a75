"""Lists an archive's recordings, and deals them into shards."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from phonolid.archive.sources import Source, Sources
from phonolid.audio.recording import Part
from phonolid.core.files import digest, file_stamp, read_lines, write_lines
from phonolid.core.text import user_path
from phonolid.workflow.job import Job


class ListArchive(Job):
    audio: tuple[str, ...]
    shards: int

    def fingerprint(self) -> str:
        chained = ""
        for source in Sources(self.audio):
            chained = digest(f"{chained} {source!a} {file_stamp(user_path(source.path))}")
        return chained

    def run(self, out: Path, threads: int) -> None:
        sources = Sources(self.audio)
        count, remaining = sum(1 for _ in sources), iter(sources)
        # Runs of rows, so that the stretches of one recording stay together.
        for shard in range(self.shards):
            size = (shard + 1) * count // self.shards - shard * count // self.shards
            write_lines(out / f"{shard}.jsonl", map(json.dumps, itertools.islice(remaining, size)))
        (out / "columns.json").write_text(json.dumps(list(sources.columns)), "ascii")


def read_shard(folder: Path, shard: int) -> Iterator[Source]:
    for path, part, cells, fault in map(json.loads, read_lines(folder / f"{shard}.jsonl")):
        yield Source(path, Part(*part), cells, fault)


def read_columns(folder: Path) -> list[str]:
    return json.loads((folder / "columns.json").read_bytes())
