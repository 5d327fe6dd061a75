"""`phonolid info`: shows what a model is, and how it was made."""

import json as json_format
import textwrap
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tabulate import tabulate

from phonolid.core.text import user_path
from phonolid.inference.description import describe, held_out_as_text
from phonolid.inference.levels import at_level, default_level
from phonolid.inference.model import Model
from phonolid.inference.model_format import FORMAT, stored_format
from phonolid.inference.ready import is_ready, read_ready

_WIDTH = 90
_SHORTCUT = "the first {branches} branches, where they give a language {least_posterior:g} or more"


def main(model: str, json: bool) -> int:
    if is_ready(model):
        loaded, number = read_ready(Model, model, with_graphs=False), FORMAT
    else:
        loaded, number = Model.load(model), stored_format(user_path(model)) or FORMAT
    facts = describe(loaded, number)
    if json:
        print(json_format.dumps(facts))
        return 0
    chance = ", no better than chance" if loaded.no_better_than_chance else ""
    added = ", on the added speech" if facts["started_from"] else ""
    lines = [
        ("Trained", f"by phonolid {facts['version']}" + (f", on {facts['date']}" if facts["date"] else "")),
        ("Format", facts["format"]),
        ("Preset", facts["preset"]),
        ("System", facts["system"]),
        ("Started from", facts["started_from"]),
        ("From text", ", ".join(f"{label} ({phones:,} phones)" for label, phones in facts["from_text"].items())),
        *(("Encoder", _encoder(**encoder)) for encoder in facts["encoders"]),
        *(("Branch", branch) for branch in _branches(facts["branches"])),
        ("Tokenizers", textwrap.fill(", ".join(facts["tokenizers"]), _WIDTH, break_on_hyphens=False)),
        ("Back end", facts["backend"]),
        ("Shortcut", facts["shortcut"] and _SHORTCUT.format(**facts["shortcut"])),
        ("Held-out accuracy", held_out_as_text(loaded) + chance + added),
        ("Says unknown", "yes" if facts["says_unknown"] else "only through --min-confidence"),
        ("Knows its training data", "yes, by hashes" if facts["knows_its_training_data"] else "no"),
    ]
    print(tabulate([line for line in lines if line[1]], tablefmt="plain", disable_numparse=True), end="\n\n")
    recalls, level = (
        {name: 100 * share for name, share in loaded.held_out_recalls.items()},
        default_level(loaded.classes),
    )
    rows = [
        {"language": label, **facts_of_label, "held-out recall %": recalls.get(at_level(label, level))}
        for label, facts_of_label in facts["languages"].items()
    ]
    if loaded.backgrounds:
        rows = [{**row, "covers": " ".join(row["covers"]) or "none"} for row in rows]
    print(tabulate(rows, "keys", floatfmt=".1f", missingval="?", disable_numparse=[0]))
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
