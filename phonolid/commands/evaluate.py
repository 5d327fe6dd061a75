"""`phonolid evaluate`"""

import json as json_format
import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate

from phonolid.commands.models import open_model
from phonolid.corpus.cutting import make_segments
from phonolid.corpus.data import open_data
from phonolid.corpus.segments import Segment, by_parent, sounds
from phonolid.errors import PhonolidError
from phonolid.evaluation.decisions import Level, at_level
from phonolid.evaluation.metrics import OUT_OF_SET, UNDECIDED, forced_choices
from phonolid.evaluation.results import Result
from phonolid.evaluation.trials import Task
from phonolid.model import Model
from phonolid.parallel import in_processes
from phonolid.pipeline import Scored


def main(
    model: Path, data: Path, json: bool, level: Level | None, channel: int | None, allow_commands: bool, cores: int
) -> int:
    loaded = open_model(model, [data])
    with open_data(data, channel, allow_commands) as listed:
        if not (rows := [row for row in listed if row.split in (None, "test")]):
            raise PhonolidError(f"{data}: no row has the split test")
        findings = measure(loaded, make_segments(rows, None, cores), level, cores)
    if json:
        headline = findings["results"][0] if findings["results"] else dict.fromkeys(Result.model_fields)
        print(json_format.dumps({"system": model.resolve().name, "test": data.resolve().stem, **headline, **findings}))
    else:
        _show(findings)
    return 0


def measure(model: Model, segments: Sequence[Segment], level: Level | None, cores: int) -> dict[str, Any]:
    """Rates are in per cent. Recall and confusions are of the forced choice; `statuses` are what `identify` says."""
    listener, wholes = model.listener(level=level), by_parent(segments)
    task, rows = Task(model.classes, listener.choice.level), [pieces[0] for pieces in wholes]
    truth, targets = task.truth(rows), task.targets()
    scored = _score(model, wholes, cores)
    choices = forced_choices(task.split(scored.log_likelihoods)[0])
    said = listener.statuses(scored, np.array([pieces[-1].end - pieces[0].start for pieces in wholes]))

    confusions: dict[str, Counter[str]] = defaultdict(Counter)
    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    for row, true, choice, status in zip(rows, truth, choices, said, strict=True):
        spoken = at_level(row.language, task.level) if true == OUT_OF_SET else targets[true]
        confusions[spoken]["no-speech" if choice == UNDECIDED else targets[choice]] += 1
        statuses["out_of_set" if true == OUT_OF_SET else "known"][status] += 1
    results = map(Result.of, task.trials(rows, scored.log_likelihoods)) if "known" in statuses else ()
    return {
        "results": [result.model_dump() for result in results],
        "recall": {
            name: round(100 * confusions[name][name] / confusions[name].total(), 2)
            for name in targets
            if name in confusions
        },
        "confusions": {name: dict(confusions[name].most_common()) for name in sorted(confusions)},
        "statuses": {name: dict(counts.most_common()) for name, counts in statuses.items()},
    }


def _score(model: Model, wholes: Sequence[Sequence[Segment]], cores: int) -> Scored:
    """A batch is a run of one file's rows, and opens it once. A file that is most of the work makes several."""

    def score_batch(batch: Sequence[Sequence[Segment]]) -> list[Scored]:
        audio = sounds(chain.from_iterable(batch))
        return [model.score(model.extract_whole(islice(audio, len(pieces)))) for pieces in batch]

    files = [list(same) for _, same in groupby(wholes, lambda pieces: pieces[0].path)]
    size = math.ceil(len(wholes) / cores)
    batches = [same[first : first + size] for same in files for first in range(0, len(same), size)]
    parts = chain.from_iterable(in_processes(score_batch, batches, cores))
    return Scored(*map(np.concatenate, zip(*parts, strict=True)))


def _show(findings: dict[str, Any]) -> None:
    if findings["results"]:
        print(tabulate(findings["results"], "keys", floatfmt=".2f"), end="\n\n")
    classes = [
        (
            name,
            sum(own.values()),
            findings["recall"].get(name),
            ", ".join(f"{other} {n}" for other, n in own.items() if other != name),
        )
        for name, own in findings["confusions"].items()
    ]
    header = ["class", "segments", "recall", "taken for"]
    print(tabulate(classes, header, floatfmt=".1f", missingval="out-of-set", disable_numparse=[0, 3]), end="\n\n")
    for name, counts in findings["statuses"].items():
        shares = ", ".join(f"{status} {100 * count / sum(counts.values()):.1f} %" for status, count in counts.items())
        print(f"identify on {name.replace('_', '-')} languages: {shares}")
