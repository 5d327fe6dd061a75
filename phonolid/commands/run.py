"""`phonolid run`"""

import subprocess
from pathlib import Path

from tabulate import tabulate

from phonolid.stages.workflow import snakemake
from phonolid.storage import read_text


def main(experiment: str, options: list[str]) -> int:
    status = subprocess.call(snakemake([experiment], "--quiet", "host", "reason", *options))
    results = Path("exp", experiment, "results.tsv")
    if not status and results.exists() and not {"-n", "--dry-run"} & set(options):
        header, *rows = (line.split("\t") for line in read_text(results).splitlines())
        print(tabulate(rows, header, floatfmt=".2f"))
        print(f"\nThese results are in {results}. Beside it lie report.html, and each system's model in SYSTEM/model.")
    return status
