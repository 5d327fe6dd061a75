"""Progress bars, on standard error and only where that is a terminal."""

import sys
import threading
import time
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


class StepProgress(ProgressBar):
    """A bar of steps. Where standard error is no terminal, it gets a line for each tenth of them unless `quiet`."""

    def __init__(self, description: str, quiet: bool = False, unit: str = "steps") -> None:
        super().__init__(description, 0, unit)
        self._unit = unit
        self._quiet, self._started, self._tenths = quiet, time.monotonic(), 0

    def reach(self, done: int, total: int) -> None:
        self.total = total
        self.update(done - self.n)
        if self.disable and not self._quiet and 10 * done // total > self._tenths:
            self._tenths = 10 * done // total
            print(f"{time.monotonic() - self._started:5.0f} s  {done} of {total} {self._unit} done", file=sys.stderr)


def with_progress[T](items: Iterable[T], description: str, total: int, unit: str) -> Iterator[T]:
    """The items, with a bar that counts them as they are taken."""
    with ProgressBar(description, total, unit) as bar:
        for item in items:
            yield item
            bar.update()
