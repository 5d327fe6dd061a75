"""Work shared among cores, in threads or in processes."""

import multiprocessing
import os
import signal
import sys
import threading
import types
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

from phonolid.errors import PhonolidError

# Items go to processes in chunks, which are small enough for each core to get many.
_MOST_CHUNK_ITEMS, _CHUNKS_A_CORE = 8, 32

_main_module_lock = threading.RLock()
# In a worker process, what it does with each item.
_task: Callable[[Any], Any]


def in_threads[T, U](function: Callable[[T], U], items: Iterable[T], threads: int) -> Iterator[U]:
    """`map` in threads, for long steps that release the interpreter's lock. Few items are in memory at once."""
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


def in_processes[T, U](
    function: Callable[[T], U],
    items: Sequence[T],
    cores: int,
    if_killed: Callable[[T], U] | None = None,
    may_crash: bool = False,
) -> Generator[U]:
    """`map` in processes, for many short steps.

    The function must be picklable, since only forked processes share it. Each process is sent it once.
    `if_killed` gives the result for an item whose process dies. Without it, that ends the whole.
    Work for one core stays in this process, unless it `may_crash`.
    """
    if min(cores, len(items)) <= 1 and not may_crash:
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


def _in_pool[T, U](function: Callable[[T], U], items: Sequence[T], cores: int) -> Iterator[U]:
    # Python's default on Linux would give each worker its own copy of a model, and its own imports to do.
    method = multiprocessing.get_start_method()
    context = multiprocessing.get_context("fork" if method == "forkserver" else method)
    pool = ProcessPoolExecutor(min(cores, len(items)), context, _start_worker, (function,))
    try:
        chunk_items = min(_MOST_CHUNK_ITEMS, 1 + len(items) // (_CHUNKS_A_CORE * cores))
        with main_module_hidden():
            results = pool.map(_run_task, items, chunksize=chunk_items)
        yield from results
    finally:
        pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _task
    _task = function
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    end_with_parent()


def end_with_parent() -> None:
    """Make this process, which `multiprocessing` started, end when its parent does, however that ends."""

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


@contextmanager
def main_module_hidden() -> Iterator[None]:
    """A context to start processes in, so that they do not run the caller's script again.

    Ours need nothing from it, and a script with no `if __name__ == "__main__"` would start them without end.
    """
    with _main_module_lock:
        main = sys.modules["__main__"]
        sys.modules["__main__"] = types.ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main


def _run_task(item: Any) -> Any:
    return _task(item)
