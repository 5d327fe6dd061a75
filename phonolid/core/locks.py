"""Locks between processes. Each ends with its process, so one that was killed leaves nothing to unlock."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock


def acquire_lock(path: Path, if_busy: Callable[[], None] = lambda: None) -> filelock.BaseFileLock:
    """Lock a file, and return the lock, which holds until it is released or dropped.

    If another process has it, `if_busy` is called first, and may raise in order not to wait.
    The holder may delete the file and its folder.
    """
    lock, timeout = filelock.FileLock(path, thread_local=False), 0
    while True:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire(timeout)
        except filelock.Timeout:
            if_busy()
            timeout = -1
        except FileNotFoundError:
            continue
        else:
            if path.exists():
                return lock
            # The last holder deleted the file that was locked.
            lock.release()


@contextmanager
def locked(path: Path, if_busy: Callable[[], None] = lambda: None) -> Iterator[None]:
    """`acquire_lock`, for the length of a block."""
    lock = acquire_lock(path, if_busy)
    try:
        yield
    finally:
        lock.release()
