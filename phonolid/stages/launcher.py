"""Starts jobs for Snakemake, each in a process of its own."""

import json
import os
import socket
import subprocess
import sys
import threading

from phonolid.errors import PhonolidError


class Launcher:
    """Snakemake has threads, and so cannot safely fork. It asks `python -m phonolid.stages` to."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._server: subprocess.Popen[bytes] | None = None
        self._requests, self._far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)

    def run(self, *arguments: str | int) -> None:
        """The arguments are those of `execute`."""
        with self._starting:
            self._server = self._server or self._start()
        reader, writer = os.pipe()
        with os.fdopen(reader, "rb") as pipe:
            with os.fdopen(writer, "wb"):
                socket.send_fds(self._requests, [json.dumps(arguments).encode()], [writer])
            status = pipe.read()
        if status != b"0":
            raise PhonolidError("The job failed." if status else "The job was killed, perhaps for lack of memory.")

    def _start(self) -> subprocess.Popen[bytes]:
        with self._far_end:
            return subprocess.Popen(
                [sys.executable, "-m", "phonolid.stages", str(self._far_end.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[self._far_end.fileno()],
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            )
