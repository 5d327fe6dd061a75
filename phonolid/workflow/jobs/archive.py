"""Joins the tables of an archive's shards."""

import itertools
import logging
from pathlib import Path

from phonolid.core.files import read_lines
from phonolid.workflow.job import Job

log = logging.getLogger(__name__)


class JoinShards(Job):
    shards: tuple[Path, ...]

    def run(self, out: Path, threads: int) -> None:
        failures = 0
        with out.open("w", encoding="utf-8", newline="\n") as file:
            for number, shard in enumerate(self.shards):
                for line in itertools.islice(read_lines(shard), 1 if number else 0, None):
                    file.write(line)
                    failures += "\terror\t\terror\t" in line
        if failures:
            log.warning("%d recordings could not be read. Their rows have the status `error`.", failures)
