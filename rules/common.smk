"""The plan of jobs, and how a rule finds its job in it."""

import sys
import time
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from phonolid.config import load_config
from phonolid.errors import PhonolidError
from phonolid.outputs import OUTPUTS, PAPERS
from phonolid.stages.code_digest import step_digest
from phonolid.stages.launcher import Launcher
from phonolid.stages.ownership import refuse_foreign_files
from phonolid.stages.plan import Plan
from phonolid.stages.workflow import config_files, failures, lock_folder


def or_exit(function: Callable[..., Any], *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except (PhonolidError, OSError) as error:
        sys.exit(f"error: {error}")


# The files are read by phonolid and not by Snakemake, so that faults come with their file and line.
CONFIG_FILES = config_files(workflow.config_settings.configfiles, Path(workflow.basedir))
PLAN = Plan(or_exit(load_config, CONFIG_FILES, workflow.config_settings.config))
LAUNCHER = Launcher()


def launch(step: str, params: Any, output: Any, log: Any, threads: int, resources: Any) -> None:
    if not LAUNCHER.run(step, params.job, output[0], log[0], threads, resources.tmpdir):
        raise WorkflowError(f"See {log[0]}")


def output_of(step: str, wildcards: Any) -> str:
    return OUTPUTS[step].format(**wildcards)


@cache
def fingerprint(output: str) -> str:
    return or_exit(PLAN.job(output).fingerprint)


def inputs(step: str) -> Callable[[Any], list[str]]:
    return lambda wildcards: or_exit(PLAN.job, output_of(step, wildcards)).inputs()


def params(step: str) -> dict[str, Any]:
    """Snakemake reruns a job when one of these changes."""
    return {
        "job": lambda wildcards: str(or_exit(PLAN.job(output_of(step, wildcards)).file)),
        "sources": lambda wildcards: fingerprint(output_of(step, wildcards)),
        "code": step_digest(step),
    }


def outputs(target: str, step: str | None = None) -> Callable[[Any], list[str]]:
    return lambda _: or_exit(PLAN.outputs, target, step)


STARTED, LOCKS = time.time(), []


onstart:
    LOCKS.append(or_exit(lock_folder))
    or_exit(refuse_foreign_files, [output for job in workflow.dag.needrun_jobs() for output in job.output])


onerror:
    # Snakemake's own report of a failed job is long, and would be the last thing on the screen.
    for message in failures(Path(), STARTED):
        print(f"\nerror: {message}", file=sys.stderr)


wildcard_constraints:
    name="[^/]+",
    experiment="(?!shared/)[^/]+",
    system="[^/]+",
    corpus="[^/]+",
