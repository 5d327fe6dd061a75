"""Progress bars, on standard error and only where that is a terminal."""

import threading
from collections.abc import Iterable, Iterator

from tqdm import tqdm

# Work that ends sooner shows no bar.
_DELAY_SECONDS = 0.5


class ProgressBar(tqdm):
    """A bar that is cleared when its work is done."""

    # Processes are forked while a bar is open, which is safe only with no other thread.
    monitor_interval = 0

    def __init__(self, description: str, total: int, unit: str) -> None:
        super().__init__(
            desc=description, total=total, unit=f" {unit}", leave=False, disable=None, delay=_DELAY_SECONDS
        )


# tqdm's own lock is shared among processes, and would start one more to look after it.
ProgressBar.set_lock(threading.RLock())


def with_progress[T](items: Iterable[T], description: str, total: int, unit: str) -> Iterator[T]:
    """The items, with a bar that counts them as they are taken."""
    with ProgressBar(description, total, unit) as bar:
        for item in items:
            yield item
            bar.update()
