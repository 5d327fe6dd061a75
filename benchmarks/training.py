"""The time, memory and disk of `phonolid train` on many hours of two-channel calls, beside its own estimate."""

import argparse
import shutil
import sys
from pathlib import Path

from benchmarks.speech import SPEECH, write_calls
from benchmarks.timing import measured


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--manifest", type=Path, default=SPEECH / "deep4.tsv")
    parser.add_argument("--work", type=Path, default=Path("exp/training-benchmark"))
    parser.add_argument("--hours", type=float, default=40)
    parser.add_argument("--call-minutes", type=float, default=10)
    parser.add_argument("--presets", nargs="+", default=["pretrained", "scratch"])
    options = parser.parse_args()
    work = options.work.absolute()
    calls = write_calls(work / f"{options.hours:g}h", options.manifest, options.hours, options.call_minutes)
    for preset in options.presets:
        shutil.rmtree(work / preset, ignore_errors=True)
        cost = measured([sys.executable, "-m", "phonolid", "train", calls, "--out", preset, "--preset", preset], work)
        reported = [line for line in cost.output.splitlines() if line.startswith(("Training", "Estimate", "Cross"))]
        print("\n".join(reported))
        room = f"{cost.megabytes / 1000:.1f} GB of memory and {cost.disk_gigabytes:.1f} GB of disk"
        print(f"Measured: {cost.seconds / 60:.1f} minutes, {room}\n")


if __name__ == "__main__":
    main()
