"""Timing functions on one core, and measuring whole commands."""

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil
from threadpoolctl import threadpool_limits


class Cost(NamedTuple):
    """What a command or job took: its time, and its peaks of memory and disk. `output` is what it printed."""

    seconds: float
    megabytes: float
    disk_gigabytes: float = 0
    output: str = ""


def measured(command: Sequence[str | Path], folder: Path, cores: int | None = None) -> Cost:
    """Run a command in a folder, on so many cores, and return its cost.

    Memory is the sum over its processes, and disk the growth of the folder's whole file system, at their peaks.
    """
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    memory, disk = 0, 0
    used_before = shutil.disk_usage(folder).used
    started = time.perf_counter()
    process = psutil.Popen(
        command,
        cwd=folder,
        text=True,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    )
    while True:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            memory = max(memory, sum(member.memory_info().rss for member in family))
        disk = max(disk, shutil.disk_usage(folder).used - used_before)
        with suppress(subprocess.TimeoutExpired):
            output, _ = process.communicate(timeout=0.2)
            break
    if process.returncode:
        sys.exit(output[-3000:])
    return Cost(time.perf_counter() - started, memory / 1e6, disk / 1e9, output)


def logged_cost(log: Path) -> tuple[str, Cost]:
    """The output and the cost of a job that finished."""
    found = re.fullmatch(r"\w+ (\S+) started.*finished in (\S+) s, with at most (\d+) MB\n", log.read_text(), re.S)
    if not found:
        sys.exit(f"{log} is not the log of a finished job")
    return found[1], Cost(float(found[2]), float(found[3]))


def use_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    threadpool_limits(1)


def timed(work: Callable[[], object]) -> float:
    """The seconds that a call takes."""
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def side_by_side(contenders: Mapping[str, Callable[[], object]], audio_seconds: float, rounds: int) -> None:
    """Print each one's median time. The last line compares the first, which is ours, with the fastest other."""
    use_one_core()
    by_round = [[timed(work) for work in contenders.values()] for _ in range(rounds)]
    medians = list(map(statistics.median, zip(*by_round, strict=True)))
    for name, seconds in zip(contenders, medians, strict=True):
        print(f"{name}: {seconds:.2f} s, {audio_seconds / seconds:,.0f} times real time")
    if len(medians) > 1:
        print(f"speed-up: {min(medians[1:]) / medians[0]:.1f}")
