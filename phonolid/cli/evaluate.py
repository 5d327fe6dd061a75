"""`phonolid evaluate`: measures a model on labelled recordings."""

import json as json_format
import logging
from pathlib import Path
from typing import Any

from tabulate import tabulate

from phonolid.api import evaluate
from phonolid.cli.models import open_model
from phonolid.core.text import user_path
from phonolid.evaluation.results import Result

log = logging.getLogger(__name__)


def main(model: str, data: Path, json: bool, **options: Any) -> int:
    findings = evaluate(open_model(model, [str(data)]), data, **options)
    if seen := findings.get("seen_in_training"):
        log.warning(
            "%d of these segments are set apart, since they would flatter the model: with its training, %s. "
            "If other people have the same names, give --include-seen.",
            sum(seen["shared"].values()),
            _shared_as_text(seen["shared"]),
        )
    if json:
        headline = findings["results"][0] if findings["results"] else dict.fromkeys(Result.model_fields)
        print(
            json_format.dumps(
                {"system": user_path(model).resolve().name, "test": data.resolve().stem, **headline, **findings}
            )
        )
        return 0
    if findings["statuses"]:
        _show(findings)
    else:
        print("No segment is new to the model.")
    if seen:
        print("\nSet apart, as seen in training:\n")
        _show(seen)
    return 0


def _shared_as_text(shared: dict[str, int]) -> str:
    """How many segments share what with the training, as in "3 share a recording, 2 a speaker"."""
    clauses: list[str] = []
    for what, count in shared.items():
        clauses.append(f"{count} a {what}" if clauses else f"{count} share a {what}")
    return ", ".join(clauses)


def _show(findings: dict[str, Any]) -> None:
    if findings["results"]:
        print(tabulate(findings["results"], "keys", floatfmt=".2f"), end="\n\n")
    classes = []
    for name, taken_for in findings["confusions"].items():
        mistakes = ", ".join(f"{other} {count}" for other, count in taken_for.items() if other != name)
        classes.append((name, sum(taken_for.values()), findings["recall"].get(name), mistakes))
    header = ["class", "segments", "recall", "taken for"]
    print(tabulate(classes, header, floatfmt=".1f", missingval="out-of-set", disable_numparse=[0, 3]), end="\n\n")
    for name, counts in findings["statuses"].items():
        shares = ", ".join(f"{status} {100 * count / sum(counts.values()):.1f} %" for status, count in counts.items())
        print(f"identify on {name.replace('_', '-')} languages: {shares}")
    thresholds = [line | {"threshold": f"{line['threshold']:g}"} for line in findings["thresholds"]]
    header = ["--min-confidence", "answered", "coverage %", "precision %"]
    print(f"\n{tabulate([line.values() for line in thresholds], header, floatfmt='.1f', disable_numparse=[0])}")
    if found := findings.get("for_precision"):
        print(
            f"\n--min-confidence {found['threshold']:g} is the lowest for that precision here: it answers "
            f"{found['coverage']:.1f} % of the rows, and {found['precision']:.1f} % of those rightly."
        )
    elif "for_precision" in findings:
        print("\nNo threshold gives that precision here.")
