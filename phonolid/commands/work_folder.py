"""The folder inside a model's where one training at a time does its work."""

import fcntl
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from phonolid.corpus.folders import WORK_FOLDER
from phonolid.errors import PhonolidError
from phonolid.model import Model


class WorkFolder:
    """`log` takes Snakemake's output. A process that inherits it holds the lock too, until it ends in any way."""

    def __init__(self, path: Path, log: TextIO) -> None:
        self.path, self.log = path, log
        self.resumed = self.has_work()

    def has_work(self) -> bool:
        return (self.path / ".snakemake").exists()


@contextmanager
def work_folder(out: Path) -> Iterator[WorkFolder]:
    """Waits for any other training in `out`. The folder is removed afterwards, unless there is something to resume."""
    _require_own(out)
    path = out.absolute() / WORK_FOLDER
    new_folders = [folder for folder in path.parents if not folder.exists()]
    with _locked_log(path) as log:
        work = WorkFolder(path, log)
        try:
            yield work
        except BaseException:
            if not work.has_work():
                _remove(work)
                for folder in new_folders:
                    _remove_if_empty(folder)
            raise
        _remove(work)


def _remove(work: WorkFolder) -> None:
    """The locked log goes last, so that no other training starts here before the rest is gone."""
    for entry in work.path.iterdir():
        if entry.is_dir():
            shutil.rmtree(entry)
        elif entry != Path(work.log.name):
            entry.unlink()
    Path(work.log.name).unlink()
    _remove_if_empty(work.path)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()


def _require_own(out: Path) -> None:
    """An empty folder, an interrupted training or a model of ours. Nothing else in it is ever touched."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())) or (out / WORK_FOLDER).is_dir():
        return
    try:
        Model.load(out)
    except PhonolidError as error:
        raise PhonolidError(
            f"{out} exists and is not a phonolid model that can be replaced. Choose another --out.\n{error}"
        ) from None


def _locked_log(folder: Path) -> TextIO:
    while True:
        folder.mkdir(parents=True, exist_ok=True)
        log = (folder / "snakemake.log").open("a")
        try:
            fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            print("Waiting for another training in this folder to end. This one will then replace its model ...")
            fcntl.flock(log, fcntl.LOCK_EX)
        # A training that ended meanwhile has removed the file that was locked.
        if os.fstat(log.fileno()).st_nlink:
            return log
        log.close()
