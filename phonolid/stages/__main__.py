"""The process that all jobs of a run are forked from. Most jobs take less time than their imports would."""

import importlib
import json
import os
import signal
import socket
import sys
from contextlib import suppress

import numpy as np

from phonolid.audio.mfcc import Mfcc
from phonolid.audio.sound import Sound
from phonolid.stages.execution import execute

_SHARED_IMPORTS = ("phonolid.stages.plan", "scipy.signal", "sklearn.cluster", "sklearn.linear_model")


def serve(requests: socket.socket) -> None:
    """A request is a job's arguments, with a pipe for its exit status. This ends when Snakemake does."""
    for name in _SHARED_IMPORTS:
        importlib.import_module(name)
    # numba sets itself up at the first call of any kernel.
    Mfcc().all_frames(Sound(np.zeros(800, np.float32), 8000))
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while (request := socket.recv_fds(requests, 65536, 1))[0]:
        arguments, (status,), *_ = request
        if not os.fork():
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            requests.close()
            try:
                os.write(status, b"%d" % execute(*json.loads(arguments)))
            finally:
                os._exit(0)
        os.close(status)


if __name__ == "__main__":
    with suppress(KeyboardInterrupt):
        serve(socket.socket(fileno=int(sys.argv[1])))
    os._exit(0)
