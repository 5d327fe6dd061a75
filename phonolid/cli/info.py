"""`phonolid info`: shows what a model is, and how it was made."""

import json as json_format
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tabulate import tabulate

from phonolid.inference.description import describe, held_out_as_text
from phonolid.inference.model import Model
from phonolid.inference.model_format import stored_format


def main(model: Path, json: bool) -> int:
    loaded = Model.load(model)
    facts = describe(loaded, stored_format(model))
    if json:
        print(json_format.dumps(facts))
        return 0
    chance = ", no better than chance" if loaded.no_better_than_chance else ""
    lines = [
        ("Trained", f"by phonolid {facts['version']}" + (f", on {facts['date']}" if facts["date"] else "")),
        ("Format", facts["format"]),
        ("Preset", facts["preset"]),
        ("System", facts["system"]),
        *(("Encoder", _encoder(**encoder)) for encoder in facts["encoders"]),
        *(("Branch", branch) for branch in _branches(facts["branches"])),
        ("Back end", facts["backend"]),
        ("Held-out accuracy", held_out_as_text(loaded) + chance),
        ("Says unknown", "yes" if facts["says_unknown"] else "only through --min-confidence"),
        ("Knows its training data", "yes, by hashes" if facts["knows_its_training_data"] else "no"),
    ]
    print(tabulate([line for line in lines if line[1]], tablefmt="plain", disable_numparse=True), end="\n\n")
    amounts = [(name, amount["minutes"], amount["speakers"]) for name, amount in facts["languages"].items()]
    print(tabulate(amounts, ["language", "minutes", "speakers"], floatfmt=".1f", missingval="?", disable_numparse=[0]))
    return 0


def _encoder(name: str, revision: str, licence: str | None) -> str:
    return f"{name}, revision {revision}, licence {licence or 'not known'}"


def _branches(branches: Sequence[dict[str, Any]]) -> list[str]:
    """A line for each chain of kinds, with the number of branches that have it."""
    chains = Counter(
        " -> ".join([*dict.fromkeys(branch["frames"]), *dict.fromkeys(branch["extractors"]), branch["classifier"]])
        for branch in branches
    )
    return [chain if count == 1 else f"{chain}, {count} times" for chain, count in chains.items()]
