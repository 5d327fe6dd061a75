"""Running a job in a process of its own, which the standard library's fork server starts."""

import multiprocessing.connection
import os
import sys
import tempfile
from pathlib import Path

from phonolid.core.blas import ONE_THREAD
from phonolid.core.parallel import end_with_parent, main_module_hidden
from phonolid.workflow.execution import FAILED, INTERRUPTED, execute
from phonolid.workflow.job_file import JobFile
from phonolid.workflow.job_logs import record_failure


def run_in_process(job_file: Path, root: Path, threads: int, scratch: str | None, show_warnings: bool) -> bool:
    """Run a job of the run in `root`, and say whether it succeeded. If not, its log ends with the cause.

    `scratch` is the folder for its temporary files, or None for the usual one.
    """
    described = JobFile.read(root / job_file)
    # A job may die before it opens its log, which must not then tell of an earlier run.
    (root / described.log).parent.mkdir(parents=True, exist_ok=True)
    (root / described.log).write_bytes(b"")
    # The caller has threads, and so cannot safely fork by itself.
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["phonolid.workflow.preload"])
    environment = dict(os.environ) | ONE_THREAD | ({"TMPDIR": scratch} if scratch else {})
    process = context.Process(target=_run, args=(job_file, root.absolute(), threads, environment, show_warnings))
    with main_module_hidden():
        process.start()
    multiprocessing.connection.wait([process.sentinel])
    # Its status can be read only once, and the start of another process looks for those that have ended.
    with main_module_hidden():
        process.join()
    if process.exitcode not in (0, FAILED, INTERRUPTED):
        cause = "was killed, perhaps for lack of memory" if process.exitcode != 1 else "ended with a traceback"
        record_failure(job_file, root, f"The job for {described.output} {cause}.")
    return process.exitcode == 0


def _run(job_file: Path, root: Path, threads: int, environment: dict[str, str], show_warnings: bool) -> None:
    end_with_parent()
    # The server has the environment of the first run that needed it.
    os.environ.clear()
    os.environ.update(environment)
    tempfile.tempdir = None
    os.chdir(root)
    sys.exit(execute(job_file, threads, show_warnings))
