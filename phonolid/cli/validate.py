"""`phonolid validate`: finds the faults in labelled recordings."""

from pathlib import Path

from phonolid.corpus.data import open_data
from phonolid.corpus.validation import validate


def main(data: Path, channel: int | None, allow_commands: bool, cores: int) -> int:
    with open_data(data, channel, allow_commands) as rows:
        report = validate(rows, cores)
    print(report.as_text())
    print(f"Faults: {len(report.faults)}. Warnings: {len(report.warnings)}.")
    return int(bool(report.faults))
