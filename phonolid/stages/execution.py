"""One job, from its settings to its output and its log."""

import fcntl
import importlib
import logging
import os
import resource
import tempfile
import time
from pathlib import Path

from threadpoolctl import threadpool_limits

from phonolid.errors import PhonolidError
from phonolid.stages.job import Job
from phonolid.stages.ownership import list_as_written
from phonolid.storage import atomic

log = logging.getLogger("phonolid")


def execute(step: str, job_file: str, output: str, log_file: str, threads: int, scratch: str) -> int:
    """Gives its exit status. It changes the process, so each job needs its own."""
    tempfile.tempdir = os.environ["TMPDIR"] = scratch
    if threads > 1:
        threadpool_limits(threads)
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.WARNING)
    log.handlers = [terminal, logging.FileHandler(log_file, "w", encoding="utf-8")]
    log.setLevel(logging.INFO)
    module = importlib.import_module(f"phonolid.stages.{step}")
    (job_type,) = (job_type for job_type in Job.__subclasses__() if job_type.__module__ == module.__name__)
    # A job that outlived its Snakemake may still be writing this output.
    held = Path(job_file).open("r+", encoding="utf-8")  # noqa: SIM115 (the lock lasts as long as the process)
    fcntl.lockf(held, fcntl.LOCK_EX)
    settings = held.read()
    log.info("%s %s started at %s\n%s", step, output, time.ctime(), settings)
    started = time.monotonic()
    try:
        with atomic(Path(output)) as out:
            if not out.suffix:
                out.mkdir()
            job_type.model_validate_json(settings).run(out, threads)
            if out.is_dir():
                list_as_written(out)
    except (PhonolidError, OSError) as error:
        log.error("error: %s\nThe log is %s", error, Path(log_file).absolute())
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception:
        log.exception("error: a fault in phonolid itself. The log is %s", log_file)
        return 1
    peak = max(resource.getrusage(whose).ru_maxrss for whose in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    log.info("finished in %.2f s, with at most %d MB", time.monotonic() - started, peak / 1000)
    return 0
