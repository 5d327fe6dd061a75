"""The service on loopback: its files a second beside those of `identify`, and then its memory under a hostile load."""

import argparse
import itertools
import json
import logging
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from websockets.exceptions import WebSocketException
from websockets.sync.client import connect

from benchmarks.speech import SPEECH, shuffled
from phonolid.corpus.manifest import read_manifest

_CLIENTS = 16


@contextmanager
def serving(model: str, *options: str) -> Iterator[tuple[int, psutil.Process]]:
    """A service of our own, as its port on 127.0.0.1 and its process."""
    command = [sys.executable, "-m", "phonolid", "serve", model, "--port", "0", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout
            yield int(server.stdout.readline().strip("/\n").rpartition(":")[2]), psutil.Process(server.pid)
        finally:
            server.terminate()


def upload(port: int, data: bytes) -> tuple[int, Any]:
    try:
        with urllib.request.urlopen(f"http://127.0.0.1:{port}/identify", data) as response:
            return response.status, json.load(response)
    except urllib.error.HTTPError as refusal:
        return refusal.status or 0, None


def by_command(model: str, paths: Sequence[str]) -> tuple[float, dict[str, Any]]:
    """The files a second of `identify`, from its first answer on, and its probabilities for each path."""
    command = [sys.executable, "-m", "phonolid", "identify", model, *paths, "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        timed = [(time.monotonic(), json.loads(line)) for line in process.stdout or ()]
    return (len(timed) - 1) / (timed[-1][0] - timed[0][0]), {each["path"]: each["probabilities"] for _, each in timed}


def misbehave(port: int, expected: Mapping[str, Any], seed: int, until: float) -> Counter[str]:
    """One client's turns: mostly sound uploads, whose answers are checked, and some of each sort of fault."""
    random, outcomes = np.random.default_rng(seed), Counter[str]()
    while time.monotonic() < until:
        path, act = (
            str(random.choice(list(expected))),
            random.choice(["sound"] * 4 + ["damaged", "dropped", "slow", "live"]),
        )
        data = Path(path).read_bytes()
        if act == "sound":
            _, answers = upload(port, data)
            act = "right" if answers and answers[0]["probabilities"] == expected[path] else "WRONG"
        elif act == "damaged":
            cut = int(random.integers(len(data)))
            act = f"damaged, {upload(port, data[:cut] + random.bytes(200) + data[cut + 200 :])[0]}"
        elif act == "live":
            with suppress(WebSocketException), connect(f"ws://127.0.0.1:{port}/listen?raw=mulaw:8000") as call:
                call.send(random.bytes(20_000))
                call.socket.close()
        else:
            with socket.create_connection(("127.0.0.1", port)) as connection:
                head = f"POST /identify HTTP/1.1\r\nHost: localhost\r\nContent-Length: {len(data)}\r\n\r\n"
                connection.sendall(head.encode() + data[: len(data) // 2])
                time.sleep(min(25, max(0, until - time.monotonic())) if act == "slow" else 0)
        outcomes[str(act)] += 1
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", type=Path, default=SPEECH / "cv12.tsv")
    parser.add_argument("--model", default="ready-fast")
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--minutes", type=float, default=10, help="of the hostile load")
    options = parser.parse_args()
    # Our client would complain of the sockets that we close under it.
    logging.getLogger("websockets.client").disabled = True
    paths = list(dict.fromkeys(row.path for row in shuffled(read_manifest(options.manifest))))[: options.files]
    of_command, expected = by_command(options.model, paths)
    with serving(options.model) as (port, server), ThreadPoolExecutor(_CLIENTS) as clients:
        started = time.monotonic()
        list(clients.map(lambda path: upload(port, Path(path).read_bytes()), paths))
        of_service = len(paths) / (time.monotonic() - started)
        print(f"Files a second: {of_service:.1f}, against {of_command:.1f} for identify: {of_service / of_command:.2f}")
        until = time.monotonic() + 60 * options.minutes
        runs = clients.map(
            misbehave, itertools.repeat(port), itertools.repeat(expected), range(_CLIENTS), itertools.repeat(until)
        )
        megabytes = []
        for _ in range(10):
            time.sleep(6 * options.minutes)
            megabytes.append(server.memory_info().rss // 10**6)
        print(f"Memory in MB after each tenth of the load: {megabytes}")
        print(f"Turns: {dict(sorted(sum(runs, Counter[str]()).items()))}")


if __name__ == "__main__":
    main()
