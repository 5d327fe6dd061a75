"""Calls to Kaldi's programs. No shell is involved."""

import logging
import os
import shlex
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from phonolid.core.blas import ONE_THREAD
from phonolid.core.records import Ints
from phonolid.errors import PhonolidError
from phonolid.kaldi.install import find

log = logging.getLogger(__name__)

_LOG_LINES_SHOWN = 12


@contextmanager
def scratch_folder(**files: Ints) -> Iterator[Path]:
    """A temporary folder that starts with a file for each keyword, which holds that array's bytes."""
    with tempfile.TemporaryDirectory(prefix="phonolid-") as scratch:
        for name, content in files.items():
            content.tofile(Path(scratch, name))
        yield Path(scratch)


def run(command: str, folder: Path, stdin: bytes = b"") -> bytes:
    """Run a command in `folder` and return its output.

    Kaldi gives meaning to blanks, commas and bars in file names, so commands name only files
    of ours, relative to that folder, and never a path of the user's.
    """
    program, *arguments = command.split()
    done = subprocess.run(
        [find(program), "--print-args=false", *arguments],
        cwd=folder,
        input=stdin,
        capture_output=True,
        env=os.environ | ONE_THREAD,
    )
    shown = shlex.join([program, *arguments])
    messages = done.stderr.decode(errors="replace").rstrip()
    log.info("%s\n%s", shown, messages)
    if done.returncode:
        ending = "\n".join(messages.splitlines()[-_LOG_LINES_SHOWN:])
        raise PhonolidError(f"Kaldi failed with status {done.returncode}:\n  {shown}\n{ending}")
    return done.stdout
