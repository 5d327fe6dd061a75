"""The folder inside a model's where one training at a time does its work."""

import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from phonolid.core.locks import locked
from phonolid.corpus.folders import WORK_FOLDER
from phonolid.errors import PhonolidError
from phonolid.inference.model import Model

_LOCK = "lock"


class WorkFolder:
    """A locked folder. It is `resumed` if an earlier training left jobs in it."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.resumed = self.has_work()

    def has_work(self) -> bool:
        """Whether jobs have been started in it, so that there is something to resume."""
        return (self.path / "exp").exists()


@contextmanager
def work_folder(out: Path, say: Callable[[str], None]) -> Iterator[WorkFolder]:
    """The work folder in `out`, once any other training has left it. It is removed unless there is work to resume."""
    _require_replaceable(out)
    path = out.absolute() / WORK_FOLDER
    new_folders = [folder for folder in path.parents if not folder.exists()]
    waiting = "Waiting for another training in this folder to end. This one will then replace its model ..."
    with locked(path / _LOCK, if_busy=lambda: say(waiting)):
        work = WorkFolder(path)
        try:
            yield work
        except BaseException:
            if not work.has_work():
                _remove(path)
                for folder in new_folders:
                    _remove_if_empty(folder)
            raise
        _remove(path)


def _remove(path: Path) -> None:
    """Remove a work folder. The lock goes last, so that no other training starts here before the rest is gone."""
    for entry in path.iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
        elif entry.name != _LOCK:
            entry.unlink()
    (path / _LOCK).unlink()
    _remove_if_empty(path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _require_replaceable(out: Path) -> None:
    """Stop unless `out` is new, empty, an interrupted training or a model. Nothing else in it is ever touched."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())) or (out / WORK_FOLDER).is_dir():
        return
    try:
        Model.load(out)
    except PhonolidError as error:
        raise PhonolidError(
            f"{out} exists and is not a phonolid model that can be replaced. Choose another --out.\n{error}"
        ) from None
