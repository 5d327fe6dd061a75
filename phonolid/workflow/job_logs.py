"""How the log of a failed job ends, and reading that back."""

import shlex
import sys
from pathlib import Path

from phonolid.workflow.job_file import JobFile

_ALONE = "To run this job alone, with --debug at the end for a debugger:"


def record_failure(job_file: Path, root: Path, message: str) -> None:
    """End a job's log with the cause of its failure, and with a command that runs it alone."""
    log = (root / JobFile.read(root / job_file).log).absolute()
    command = shlex.join([sys.executable, "-m", "phonolid", "job", str(job_file)])
    with log.open("a", encoding="utf-8", errors="backslashreplace") as file:
        print(f"\nerror: {message}\nThe log is {log}", file=file)
        print(f"{_ALONE}\ncd {shlex.quote(str(root.absolute()))} && {command}", file=file)


def cause_of_failure(log: Path) -> str:
    """The message that `record_failure` left in a log, or nothing if its job did not fail."""
    return log.read_text("utf-8", "replace").partition("\nerror: ")[2].partition(_ALONE)[0].strip()


def failures_since(started: float) -> list[str]:
    """The causes of all failures in the current folder since that time."""
    logs = (log for log in sorted(Path("exp/log").rglob("*.log")) if log.stat().st_mtime >= started)
    return list(filter(None, map(cause_of_failure, logs)))
