"""What the rules in `rules/` ask of the plan. Snakemake calls these with a job's wildcards."""

import sys
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from snakemake.exceptions import WorkflowError

from phonolid.config.outputs import OUTPUTS, PAPERS, log_pattern
from phonolid.core.locks import acquire_lock
from phonolid.errors import PhonolidError
from phonolid.workflow.code_digest import step_digest
from phonolid.workflow.job import Job, job_type
from phonolid.workflow.job_file import JobFile
from phonolid.workflow.job_process import run_in_process
from phonolid.workflow.plan import Plan

Wildcards = Mapping[str, str]
InputFunction = Callable[[Wildcards], list[str]]

# Jobs, and seconds.
_DEFAULT_RATE_LIMIT = (100, 1)


def or_exit[T](function: Callable[..., T], *arguments: Any) -> T:
    """Call a function, and end the run with the message of any fault. Snakemake would add a traceback."""
    try:
        return function(*arguments)
    except (PhonolidError, OSError) as error:
        sys.exit(f"error: {error}")


class Step:
    """The jobs of one rule."""

    def __init__(self, plan: Plan, name: str) -> None:
        self._plan, self._name = plan, name
        self._declared: set[str | None] = set()
        self._fingerprints: dict[str, str] = {}
        self.output, self.log = OUTPUTS[name], log_pattern(name)

    def made_by(self, rule: str | None) -> InputFunction:
        """A job's inputs that are outputs of that rule."""
        self._declared.add(rule)
        return lambda wildcards: [path for path in self._job(wildcards).inputs() if self._rule_of(path) == rule]

    def users_files(self) -> InputFunction:
        """A job's inputs that no rule makes."""
        return self.made_by(None)

    def threads(self, cores: int) -> int:
        return job_type(self._name).threads(cores)

    @property
    def params(self) -> dict[str, Any]:
        """A job's settings, what else it reads, and its code. Snakemake reruns it when one of these changes."""
        return {"job": self._job_file, "sources": self._fingerprint, "code": step_digest(self._name)}

    def _job(self, wildcards: Wildcards) -> Job:
        if self._name == PAPERS:
            # This rule is its own target, and a target's corpora are checked when it is asked for.
            or_exit(self._plan.outputs, PAPERS)
        return or_exit(self._plan.job, self.output.format(**wildcards))

    def _rule_of(self, path: str) -> str | None:
        return self._plan.jobs[path].step if path in self._plan.jobs else None

    def _job_file(self, wildcards: Wildcards) -> str:
        job = self._job(wildcards)
        if undeclared := [path for path in job.inputs() if self._rule_of(path) not in self._declared]:
            sys.exit(f"error: the rule {self._name} does not name {undeclared[0]} under `input:`")
        return str(or_exit(JobFile.of(job, self.output.format(**wildcards)).write))

    def _fingerprint(self, wildcards: Wildcards) -> str:
        output = self.output.format(**wildcards)
        if output not in self._fingerprints:
            self._fingerprints[output] = or_exit(self._job(wildcards).fingerprint)
        return self._fingerprints[output]


def target_outputs(plan: Plan, target: str, step: str | None = None) -> InputFunction:
    """The final outputs of an experiment, or all that it needs of one step."""
    return lambda _: or_exit(plan.outputs, target, step)


def run_job(params: Any, threads: int, resources: Any) -> None:
    """The body of every rule."""
    if not run_in_process(Path(params.job), Path(), threads, resources.tmpdir, show_warnings=True):
        raise WorkflowError(f"See {JobFile.read(Path(params.job)).log}")


def lift_default_rate_limit(scheduler: Any) -> None:
    """Drop Snakemake's limit on the jobs started in a second, unless the user has set another.

    Under a limit, each finished job makes the scheduler wake once a second for the rest of the run. After some
    hundreds of jobs that takes a whole core. No option turns the limit off.
    """
    limit = scheduler.job_rate_limiter
    if limit and (limit.max_jobs, limit.timespan) == _DEFAULT_RATE_LIMIT:
        scheduler.job_rate_limiter = None


def lock_run() -> object:
    """Lock the current folder while the result is kept. Unlike Snakemake's lock, a killed run leaves none behind."""

    def refuse() -> None:
        raise PhonolidError("Another run is at work in this folder.")

    return acquire_lock(Path("exp/jobs/run.lock"), if_busy=refuse)
