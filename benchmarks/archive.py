"""`identify --out` on a long manifest: how soon its first row is written, and its memory as it goes."""

import argparse
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import soundfile

from benchmarks.speech import RATE
from phonolid.core.files import write_table


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="ready-fast")
    parser.add_argument("--rows", type=int, default=100_000)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        manifest, out = Path(scratch, "list.tsv"), Path(scratch, "out.tsv")
        # Silence is answered quickly, which leaves the reading and writing of rows to be seen.
        soundfile.write(Path(scratch, "silence.wav"), np.zeros(RATE // 4), RATE)
        write_table(manifest, ["path", "id"], (("silence.wav", f"row{number}") for number in range(options.rows)))
        started, first, megabytes = time.monotonic(), 0.0, []
        with subprocess.Popen(
            [sys.executable, "-m", "phonolid", "identify", options.model, manifest, "--out", out]
        ) as run:
            while run.poll() is None:
                if not first and out.exists() and out.read_bytes().count(b"\n") > 1:
                    first = time.monotonic() - started
                if first and (size := psutil.Process(run.pid).memory_info().rss // 10**6):
                    megabytes.append(size)
                time.sleep(0.05)
        written = out.read_bytes().count(b"\n") - 1
    print(f"{written} rows in {time.monotonic() - started:.0f} s, the first after {first:.1f} s")
    print(f"Memory in MB after each fifth: {[int(part[-1]) for part in np.array_split(megabytes, 5) if len(part)]}")


if __name__ == "__main__":
    main()
