"""Timing two programs on the same core, in turn."""

import os
import statistics
import time
from collections.abc import Callable, Mapping

from threadpoolctl import threadpool_limits


def use_one_core() -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    threadpool_limits(1)


def timed(work: Callable[[], object]) -> float:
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
    print(f"speed-up: {min(medians[1:]) / medians[0]:.1f}")
