"""`phonolid audit`: ranks labelled recordings by how wrong their labels look."""

from pathlib import Path
from typing import Any

from tabulate import tabulate

from phonolid.api import audit
from phonolid.core.files import require_replaceable_table
from phonolid.core.text import inert_path, printable
from phonolid.evaluation.audit import write_findings

_MOST_SHOWN = 30


def main(json: bool, out: Path | None, **arguments: Any) -> int:
    if out:
        require_replaceable_table(out, "suggested")
    findings = audit(**arguments)
    if out:
        write_findings(out, findings)
    if json:
        print(*(finding.model_dump_json() for finding in findings), sep="\n")
        return 0
    doubted = [
        each for each in findings if not (each.suggested and f"{each.language}.".startswith(f"{each.suggested}."))
    ]
    lines = [
        (each.probability, each.language, each.suggested or "no speech", each.line, inert_path(printable(each.path)))
        for each in doubted[:_MOST_SHOWN]
    ]
    if lines:
        header = ["probability", "label", "suggested", "line", "path"]
        print(tabulate(lines, header, floatfmt=".3f", disable_numparse=[1, 2, 4]), end="\n\n")
    rest = "" if out else " --json and --out give every row."
    print(f"Another label is likelier, or there is no speech, in {len(doubted)} of {len(findings)} rows.{rest}")
    return 0
