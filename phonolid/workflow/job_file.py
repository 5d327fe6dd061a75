"""A job as a file, from which any process can run it. Its paths are relative to the folder of the run."""

import hashlib
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Any, Self

from pydantic import ValidationError

from phonolid.config.outputs import OUTPUTS, log_of
from phonolid.core.files import read_text
from phonolid.core.records import Record
from phonolid.errors import PhonolidError
from phonolid.workflow.job import Job, job_type

_FOLDER = Path("exp/jobs")


class JobFile(Record):
    """A job's rule, its output, and its fields as JSON."""

    step: str
    output: str
    settings: dict[str, Any]

    @classmethod
    def of(cls, job: Job, output: str) -> Self:
        return cls(step=job.step, output=output, settings=job.model_dump(mode="json"))

    @classmethod
    def read(cls, path: Path) -> Self:
        with suppress(ValidationError):
            described = cls.model_validate_json(read_text(path))
            if described.step in OUTPUTS:
                return described
        raise PhonolidError(f"{path}: is not the file of a job. The end of a failed job's log names that.")

    def write(self, root: Path = Path()) -> Path:
        """Write it below `root`, under a name that changes with its contents, and return its path from there."""
        text = self.model_dump_json().encode()
        path = _FOLDER / f"{self.step}-{hashlib.sha256(text).hexdigest()[:24]}.json"
        if not (root / path).exists():
            (root / _FOLDER).mkdir(parents=True, exist_ok=True)
            # On a cluster, several processes may write it at once.
            scratch = (root / path).with_suffix(f".{uuid.uuid4().hex}")
            scratch.write_bytes(text)
            scratch.replace(root / path)
        return path

    def job(self) -> Job:
        return job_type(self.step).model_validate(self.settings)

    @property
    def log(self) -> Path:
        return Path(log_of(self.step, self.output))
