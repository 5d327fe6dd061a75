"""What all jobs share."""

import hashlib
import uuid
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from phonolid.records import Record

_JOB_FILES = Path(".snakemake/jobs")


class Job(Record):
    """Its fields are its own slice of the configuration, and the paths among them are its inputs."""

    @abstractmethod
    def run(self, out: Path, threads: int) -> None:
        """Write the output: a file if `out` has a suffix, and else into that folder."""

    @property
    def step(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def inputs(self) -> list[str]:
        return list(dict.fromkeys(map(str, _paths(self.model_dump()))))

    def file(self) -> Path:
        """Its settings, under a name that changes with them. They can be too long for a command line."""
        text = self.model_dump_json().encode()
        path = _JOB_FILES / f"{hashlib.sha256(text).hexdigest()[:32]}.json"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            scratch = path.with_suffix(f".{uuid.uuid4().hex}")
            scratch.write_bytes(text)
            scratch.replace(path)
        return path

    def fingerprint(self) -> str:
        """Stands for whatever else the output depends on, and Snakemake cannot watch."""
        return ""


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _paths(item)


def file_stamp(path: Path) -> str:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return "missing"
    return f"{status.st_size} {status.st_mtime_ns}"
