"""One job in this process, from its file to its output and its log."""

import json
import logging
import resource
import time
import traceback
from pathlib import Path

from threadpoolctl import threadpool_limits

from phonolid.core.files import atomic
from phonolid.core.locks import locked
from phonolid.errors import PhonolidError
from phonolid.workflow.job_file import JobFile
from phonolid.workflow.job_logs import record_failure
from phonolid.workflow.ownership import list_as_written

log = logging.getLogger("phonolid")

# The exit status of a job whose log has the cause of its failure. Python's own is 1.
FAILED = 3
INTERRUPTED = 130


def write_output(job_file: Path, threads: int) -> None:
    """Run a job. Its output appears whole or not at all."""
    described = JobFile.read(job_file)
    if threads > 1:
        threadpool_limits(threads)
    # On a cluster, a job that outlived its Snakemake may still be writing this output.
    with locked(job_file.with_suffix(".lock")), atomic(Path(described.output)) as out:
        if not out.suffix:
            out.mkdir()
        described.job().run(out, threads)
        if out.is_dir():
            list_as_written(out)


def execute(job_file: Path, threads: int, show_warnings: bool) -> int:
    """Run a job with its log, and return an exit status. It takes over logging, so each job needs its own process."""
    described = JobFile.read(job_file)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    log.handlers = [logging.FileHandler(described.log, "w", encoding="utf-8"), *([terminal] if show_warnings else [])]
    log.setLevel(logging.INFO)
    log.info("%s %s started at %s\n%s", described.step, described.output, time.ctime(), json.dumps(described.settings))
    started = time.monotonic()
    try:
        write_output(job_file, threads)
    except (PhonolidError, OSError) as error:
        record_failure(job_file, Path(), str(error))
        return FAILED
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception:
        record_failure(job_file, Path(), f"an unexpected exception.\n{traceback.format_exc().rstrip()}")
        return FAILED
    kilobytes = max(resource.getrusage(whose).ru_maxrss for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    log.info("finished in %.2f s, with at most %d MB", time.monotonic() - started, kilobytes / 1000)
    return 0
