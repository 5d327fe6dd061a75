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
from itertools import batched, chain, islice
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
    items: Iterable[T],
    cores: int,
    if_killed: Callable[[T], U] | None = None,
    may_crash: bool = False,
) -> Generator[U]:
    """`map` in processes, for many short steps. Only some hundred items for each core are in memory at once.

    The function must be picklable, since only forked processes share it. Each process is sent it once.
    `if_killed` gives the result for an item whose process dies. Without it, that ends the whole.
    Work for one core stays in this process, unless it `may_crash`.
    """
    remaining = iter(items)
    first = list(islice(remaining, _MOST_CHUNK_ITEMS * _CHUNKS_A_CORE * cores))
    remaining, cores = chain(first, remaining), min(cores, len(first))
    if cores <= 1 and not (may_crash and first):
        yield from map(function, remaining)
        return
    chunk_items = min(_MOST_CHUNK_ITEMS, 1 + len(first) // (_CHUNKS_A_CORE * cores))
    while True:
        under_way: deque[tuple[T, ...]] = deque()
        try:
            yield from _in_pool(function, batched(remaining, chunk_items, strict=False), cores, under_way)
            return
        except BrokenExecutor:
            if if_killed is None:
                raise PhonolidError("A process was killed, perhaps for lack of memory. Try fewer --cores.") from None
        # Any of the items under way may have been the cause, so the first is tried alone.
        suspect, *others = chain.from_iterable(under_way)
        remaining = chain(others, remaining)
        try:
            yield from _in_pool(function, [(suspect,)], 1, deque())
        except BrokenExecutor:
            yield if_killed(suspect)


def _in_pool[T, U](
    function: Callable[[T], U], chunks: Iterable[tuple[T, ...]], cores: int, under_way: deque[tuple[T, ...]]
) -> Iterator[U]:
    """`under_way` is kept to the chunks that have been taken, and whose results have not been given."""
    # Python's default on Linux would give each worker its own copy of a model, and its own imports to do.
    method = multiprocessing.get_start_method()
    context = multiprocessing.get_context("fork" if method == "forkserver" else method)
    pool = ProcessPoolExecutor(cores, context, _start_worker, (function,))
    futures: deque[Future[list[U]]] = deque()

    def oldest_results() -> list[U]:
        results = futures.popleft().result()
        under_way.popleft()
        return results

    try:
        for chunk in chunks:
            under_way.append(chunk)
            with main_module_hidden():
                futures.append(pool.submit(_run_chunk, chunk))
            if len(futures) >= _CHUNKS_A_CORE * cores:
                yield from oldest_results()
        while futures:
            yield from oldest_results()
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


def _run_chunk(items: Sequence[Any]) -> list[Any]:
    return list(map(_task, items))
