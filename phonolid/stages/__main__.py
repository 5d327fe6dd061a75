"""`python -m phonolid.stages STEP JOB_FILE OUTPUT LOG THREADS` runs one job. Every rule calls it."""

import fcntl
import importlib
import logging
import sys
import time
from pathlib import Path

from phonolid.errors import PhonolidError
from phonolid.stages.job import Job
from phonolid.storage import atomic

log = logging.getLogger("phonolid")


def main(step: str, job_file: str, output: str, log_file: str, threads: str) -> int:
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
            job_type.model_validate_json(settings).run(out, int(threads))
    except (PhonolidError, OSError) as error:
        log.error("error: %s\nThe log is %s", error, Path(log_file).absolute())
        return 1
    except Exception:
        log.exception("error: a fault in phonolid itself. The log is %s", log_file)
        return 1
    log.info("finished in %.1f s", time.monotonic() - started)
    return 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
