"""Starts jobs for Snakemake, each in a process of its own."""

import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path


class Launcher:
    """Snakemake has threads, and so cannot safely fork. It asks `python -m phonolid.stages` to."""

    def __init__(self) -> None:
        self._starting = threading.Lock()
        self._server: subprocess.Popen[bytes] | None = None
        self._requests, self._far_end = socket.socketpair(socket.AF_UNIX, socket.SOCK_SEQPACKET)

    def run(self, step: str, job_file: str, output: str, log_file: str, threads: int, scratch: str) -> bool:
        """Whether the job succeeded. If not, its log ends with the cause."""
        request = json.dumps([step, job_file, output, log_file, threads, scratch]).encode()
        with self._starting:
            self._server = self._server or self._start()
        reader, writer = os.pipe()
        with os.fdopen(reader, "rb") as pipe:
            with os.fdopen(writer, "wb"):
                socket.send_fds(self._requests, [request], [writer])
            status = pipe.read()
        if not status:
            with Path(log_file).open("a", encoding="utf-8") as log:
                print(f"\nerror: The job for {output} was killed, perhaps for lack of memory.", file=log)
        return status == b"0"

    def _start(self) -> subprocess.Popen[bytes]:
        with self._far_end:
            return subprocess.Popen(
                [sys.executable, "-m", "phonolid.stages", str(self._far_end.fileno())],
                stdin=subprocess.DEVNULL,
                pass_fds=[self._far_end.fileno()],
                env=os.environ | {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"},
            )
