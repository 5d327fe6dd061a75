"""Timing two programs on the same core, in turn."""

import os
import statistics
import time
from collections.abc import Callable, Mapping

from threadpoolctl import threadpool_limits


def side_by_side(contenders: Mapping[str, Callable[[], object]], audio_seconds: float, rounds: int) -> None:
    """Print each one's median time. The last line compares the first, which is ours, with the fastest other."""
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    times: dict[str, list[float]] = {name: [] for name in contenders}
    with threadpool_limits(1):
        for _ in range(rounds):
            for name, work in contenders.items():
                started = time.perf_counter()
                work()
                times[name].append(time.perf_counter() - started)
    medians = {name: statistics.median(own) for name, own in times.items()}
    for name, seconds in medians.items():
        print(f"{name}: {seconds:.2f} s, {audio_seconds / seconds:,.0f} times real time")
    ours, *others = medians.values()
    print(f"speed-up: {min(others) / ours:.1f}")
