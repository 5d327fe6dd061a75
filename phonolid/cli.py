"""The `phonolid` command."""

import argparse
import subprocess
import sys
from pathlib import Path

from phonolid.errors import PhonolidError


def main() -> int:
    parser = argparse.ArgumentParser(prog="phonolid", description="Identify the language spoken in recordings.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    run = commands.add_parser("run", help="run an experiment of the recipe in the current folder")
    run.add_argument("experiment", help="a key under `experiments:`")
    run.add_argument("options", nargs=argparse.REMAINDER, help="passed on to Snakemake")
    arguments = parser.parse_args()
    try:
        return _run(arguments.experiment, arguments.options)
    except PhonolidError as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130


def _run(experiment: str, options: list[str]) -> int:
    from tabulate import tabulate

    from phonolid.stages.code_digest import RECIPE
    from phonolid.storage import read_text

    snakemake = [sys.executable, "-m", "snakemake", experiment, "--snakefile", str(RECIPE / "Snakefile")]
    status = subprocess.call([*snakemake, "--quiet", "host", "reason", *options])
    results = Path("exp", experiment, "results.tsv")
    if not status and results.exists() and not {"-n", "--dry-run"} & set(options):
        header, *rows = (line.split("\t") for line in read_text(results).splitlines())
        print(tabulate(rows, header, floatfmt=".2f"))
        print(f"\nThese results are in {results}, and each system's model is in {results.parent}/SYSTEM/model.")
    return status
