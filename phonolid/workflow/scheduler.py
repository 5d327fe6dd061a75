"""Runs a graph of jobs on this machine's cores, for `train`. Jobs that an earlier run finished are not run again."""

import graphlib
from collections.abc import Callable, Mapping
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from pathlib import Path

from phonolid.config.outputs import log_of
from phonolid.core.files import digest
from phonolid.errors import PhonolidError
from phonolid.workflow.code_digest import step_digest
from phonolid.workflow.job import Job
from phonolid.workflow.job_file import JobFile
from phonolid.workflow.job_logs import cause_of_failure
from phonolid.workflow.job_process import run_in_process


class Scheduler:
    """The jobs that are still to do in the folder `root`, by output."""

    def __init__(self, jobs: Mapping[str, Job], root: Path, cores: int) -> None:
        self._jobs, self._root, self._cores = jobs, root, cores
        self._needs = {output: [path for path in job.inputs() if path in jobs] for output, job in jobs.items()}
        order = list(graphlib.TopologicalSorter(self._needs).static_order())
        self._files = {output: JobFile.of(jobs[output], output).write(root) for output in order}
        # A stamp changes with all that an output depends on.
        self._stamps: dict[str, str] = {}
        for output in order:
            job = jobs[output]
            inherited = [self._stamps[path] for path in self._needs[output]]
            settings = self._files[output].name
            self._stamps[output] = digest(" ".join([settings, job.fingerprint(), step_digest(job.step), *inherited]))
        # The longest chain of jobs that waits for each.
        self._chains = dict.fromkeys(order, 0)
        for output in reversed(order):
            for path in self._needs[output]:
                self._chains[path] = max(self._chains[path], 1 + self._chains[output])
        self.to_do = [output for output in order if not self._is_done(output)]

    def run(self, finished: Callable[[], None]) -> None:
        """Run all that is to do, and call `finished` after each job. A failure is raised once the others have ended."""
        waiting = sorted(self.to_do, key=lambda output: -self._chains[output])
        unfinished = set(waiting)
        failures: list[str] = []
        running: dict[Future[bool], str] = {}
        with ThreadPoolExecutor(self._cores) as pool:
            while running or (waiting and not failures):
                if not failures:
                    for output in list(waiting):
                        free_cores = self._cores - sum(map(self._threads, running.values()))
                        if unfinished.isdisjoint(self._needs[output]) and self._threads(output) <= free_cores:
                            waiting.remove(output)
                            running[pool.submit(self._run_job, output)] = output
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    output = running.pop(future)
                    if future.result():
                        unfinished.remove(output)
                        finished()
                    else:
                        log = self._root / log_of(self._jobs[output].step, output)
                        failures.append(cause_of_failure(log) or f"The job for {output} was interrupted.")
        if failures:
            raise PhonolidError("\n".join(failures))

    def _threads(self, output: str) -> int:
        return self._jobs[output].threads(self._cores)

    def _stamp_file(self, output: str) -> Path:
        return (self._root / self._files[output]).with_name(f"{digest(output)}.done")

    def _is_done(self, output: str) -> bool:
        stamp = self._stamp_file(output)
        return (self._root / output).exists() and stamp.exists() and stamp.read_text() == self._stamps[output]

    def _run_job(self, output: str) -> bool:
        self._stamp_file(output).unlink(missing_ok=True)
        succeeded = run_in_process(self._files[output], self._root, self._threads(output), None, show_warnings=False)
        if succeeded:
            self._stamp_file(output).write_text(self._stamps[output])
        return succeeded
