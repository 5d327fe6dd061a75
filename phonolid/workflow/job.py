"""What all jobs share."""

import importlib
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, ClassVar

from phonolid.core.records import Record


class Job(Record):
    """One run of one rule. Its fields are its own slice of the configuration, and the paths among them its inputs."""

    most_threads: ClassVar[int] = 1

    @abstractmethod
    def run(self, out: Path, threads: int) -> None:
        """Write the output: a file if `out` has a suffix, and else into that folder."""

    @classmethod
    def threads(cls, cores: int) -> int:
        """How many of a run's cores it takes."""
        return min(cls.most_threads, cores)

    @property
    def step(self) -> str:
        """The name of its rule, which is that of its module."""
        return type(self).__module__.rpartition(".")[2]

    def inputs(self) -> list[str]:
        """The paths among its fields, each once."""
        return list(dict.fromkeys(map(str, _paths(self.model_dump()))))

    def fingerprint(self) -> str:
        """A digest of whatever else the output depends on, and that is not among its inputs."""
        return ""


def job_type(step: str) -> type[Job]:
    """The class of the jobs of one rule."""
    module = importlib.import_module(f"phonolid.workflow.jobs.{step}")
    classes = [value for value in vars(module).values() if isinstance(value, type)]
    return next(cls for cls in classes if issubclass(cls, Job) and cls.__module__ == module.__name__)


def _paths(value: Any) -> Iterator[Path]:
    if isinstance(value, Path):
        yield value
    elif isinstance(value, dict):
        yield from _paths(list(value.values()))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _paths(item)
