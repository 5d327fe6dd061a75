"""`phonolid validate`"""

from pathlib import Path

from tabulate import tabulate

from phonolid.corpus.data import open_data
from phonolid.corpus.validation import Report, validate


def main(data: Path, channel: int | None, allow_commands: bool, cores: int) -> int:
    with open_data(data, channel, allow_commands) as rows:
        report = validate(rows, cores)
    show(report)
    print(f"Faults: {len(report.faults)}. Warnings: {len(report.warnings)}.")
    return int(bool(report.faults))


def show(report: Report) -> None:
    header = ["language", "split", "recordings", "minutes", "speakers"]
    print(tabulate(report.summary(), header, floatfmt=".1f", disable_numparse=[0]), end="\n\n")
    for kind, messages in (("warning", report.warnings), ("fault", report.faults)):
        for message in messages:
            print(f"{kind}: {message}")
