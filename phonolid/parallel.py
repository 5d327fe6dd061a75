"""Work shared among cores. Both ways are like `map`."""

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from typing import Any, TypeVar

from phonolid.errors import PhonolidError

T = TypeVar("T")
U = TypeVar("U")

_MOST_AT_ONCE = 8

# In a forked process, what it does with each item.
_task: Callable[[Any], Any]


def in_threads(function: Callable[[T], U], items: Iterable[T], threads: int) -> Iterator[U]:
    """For long steps that release the interpreter's lock. Few items are in memory at once."""
    if threads == 1:
        yield from map(function, items)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[Future[U]] = deque()
        for item in items:
            running.append(pool.submit(function, item))
            if len(running) > threads:
                yield running.popleft().result()
        yield from (future.result() for future in running)


def usable_cores() -> int:
    """The cores that this process may keep busy, within its affinity and its container's quota."""
    from joblib import cpu_count

    return cpu_count()


def in_processes(
    function: Callable[[T], U], items: Sequence[T], cores: int, if_killed: Callable[[T], U] | None = None
) -> Iterator[U]:
    """For many short steps. The processes are forked, so they share the function and all that it holds.

    `if_killed` gives the result for an item whose process dies. Without it, that ends the whole.
    """
    if min(cores, len(items)) <= 1:
        yield from map(function, items)
        return
    done = 0
    while done < len(items):
        try:
            for result in _in_pool(function, items[done:], cores):
                done += 1
                yield result
        except BrokenExecutor:
            if if_killed is None:
                raise PhonolidError("A process was killed, perhaps for lack of memory. Try fewer --cores.") from None
            # Any of the items under way may have been the cause, so the first is tried alone.
            try:
                yield from _in_pool(function, [items[done]], 1)
            except BrokenExecutor:
                yield if_killed(items[done])
            done += 1


def _in_pool(function: Callable[[T], U], items: Sequence[T], cores: int) -> Iterator[U]:
    pool = ProcessPoolExecutor(min(cores, len(items)), multiprocessing.get_context("fork"), _adopt, (function,))
    try:
        yield from pool.map(_do, items, chunksize=min(_MOST_AT_ONCE, 1 + len(items) // (32 * cores)))
    finally:
        pool.shutdown(cancel_futures=True)


def _adopt(function: Callable[[Any], Any]) -> None:
    global _task
    _task = function
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _do(item: Any) -> Any:
    return _task(item)
