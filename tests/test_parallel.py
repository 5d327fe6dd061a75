import io
import os
import signal
import subprocess
import sys
import time

import pytest

from phonolid.core.parallel import in_processes, in_threads, usable_cores
from phonolid.errors import PhonolidError


@pytest.mark.parametrize("share", [in_threads, in_processes])
@pytest.mark.parametrize("items", [0, 1, 700])
def test_results_come_in_order(share, items):
    offset = 5
    assert list(share(lambda item: item + offset, range(items), 3)) == list(range(5, items + 5))


@pytest.mark.parametrize("share", [in_threads, in_processes])
def test_a_fault_reaches_the_caller(share):
    def fail(item):
        raise PhonolidError(f"bad {item}")

    with pytest.raises(PhonolidError, match="bad 0"):
        list(share(fail, range(50), 2))


def test_threads_take_few_items_ahead():
    taken = []
    next(in_threads(abs, (taken.append(n) or n for n in range(100)), 2))
    assert len(taken) == 3


def test_a_process_that_dies_is_an_error_and_not_a_hang():
    with pytest.raises(PhonolidError, match="lack of memory"):
        list(in_processes(lambda _: os._exit(1), range(4), 2))


@pytest.mark.parametrize("ending", ["parent killed", "interrupted"])
def test_processes_end_quietly_with_their_parent(ending):
    program = """
import time
from phonolid.core.parallel import in_processes
try:
    list(in_processes(lambda _: print(flush=True) or time.sleep(100), range(9), 2))
except KeyboardInterrupt:
    pass
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], process_group=0, **pipes) as parent:
        parent.stdout.readline(), parent.stdout.readline()
        time.sleep(0.1)
        os.killpg(parent.pid, signal.SIGINT) if ending == "interrupted" else parent.kill()
        # The pipes close only when every process has ended.
        assert not parent.communicate(timeout=50)[1]


def test_only_the_item_that_kills_its_process_is_given_up():
    found = in_processes(lambda item: os._exit(1) if item in (3, 40) else item, range(200), 2, if_killed=lambda _: None)
    assert list(found) == [None if item in (3, 40) else item for item in range(200)]


def test_the_default_cores_keep_to_a_containers_quota(monkeypatch):
    exists, opened, quota = os.path.exists, open, "/sys/fs/cgroup/cpu.max"
    monkeypatch.setattr("os.path.exists", lambda path: path == quota or exists(path))
    monkeypatch.setattr(
        "builtins.open", lambda p, *rest: io.StringIO("50000 100000") if p == quota else opened(p, *rest)
    )
    assert usable_cores() == 1
