"""Measuring a model on labelled recordings."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, compress, groupby
from pathlib import Path
from typing import Any

import numpy as np

from phonolid.audio.recording import Recording
from phonolid.core.files import write_table
from phonolid.core.parallel import in_processes
from phonolid.core.progress import with_progress
from phonolid.core.records import Floats, Mask
from phonolid.core.text import inert_path
from phonolid.corpus.cutting import make_segments
from phonolid.corpus.labels import within
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment, by_parent
from phonolid.evaluation.metrics import OUT_OF_SET, UNDECIDED, forced_choices
from phonolid.evaluation.results import Result
from phonolid.evaluation.thresholds import by_threshold, for_precision
from phonolid.evaluation.trials import Task
from phonolid.inference.identifier import Identifier, Options
from phonolid.inference.levels import at_level
from phonolid.inference.model import Model
from phonolid.inference.pipeline import Scored

Findings = dict[str, Any]


@dataclass(frozen=True)
class Evaluation:
    """How a model is measured, as the arguments of `phonolid.evaluate` say."""

    options: Options = field(default_factory=Options)
    include_seen: bool = False
    precision: float | None = None
    out: Path | None = None


def evaluate_model(model: Model, rows: Sequence[Row], evaluation: Evaluation, cores: int) -> Findings:
    """The measures of the rows that are new to the model, and under `seen_in_training` those of any others.

    With `include_seen`, or if the model has no fingerprints, all the rows are measured together.
    """
    identifier = Identifier(model, evaluation.options)
    pieces = by_parent(make_segments(rows, None, cores, channel_detector=model.channel_detector))
    wholes = [first.replaced(end=[first, *later][-1].end) for first, *later in pieces]
    scored = _score(identifier, wholes, cores)
    fingerprints = None if evaluation.include_seen else model.training_fingerprints
    overlaps = fingerprints.overlaps(wholes) if fingerprints else [None] * len(wholes)
    if evaluation.out:
        _write_rows(evaluation.out, identifier, wholes, scored, overlaps)

    def measure(chosen: Mask) -> Findings:
        return _measure(identifier, list(compress(wholes, chosen)), scored.rows(chosen), evaluation.precision)

    seen = np.array([overlap is not None for overlap in overlaps])
    findings = measure(~seen)
    if seen.any():
        findings["seen_in_training"] = {"shared": dict(Counter(filter(None, overlaps)))} | measure(seen)
    return findings


def _measure(identifier: Identifier, rows: Sequence[Segment], scored: Scored, precision: float | None) -> Findings:
    """The results, recall, confusions, statuses and thresholds of scored channels, with rates in per cent.

    Recall and confusions are of the forced choice. The last two are of what `identify` says.
    """
    if not rows:
        return {"results": [], "recall": {}, "confusions": {}, "statuses": {}, "thresholds": []}
    candidates = identifier.candidates
    chosen = list(compress(candidates.names, ~candidates.is_other)) if identifier.options.languages else []
    task = Task(identifier.pipeline.classes, candidates.level, chosen if len(chosen) > 1 else [])
    log_likelihoods = candidates.with_priors(scored.log_likelihoods)
    truth, targets = task.truth(rows), task.targets()
    choices = forced_choices(task.split(log_likelihoods)[0])
    row_statuses, _, confidences, right = _answers(identifier, rows, scored)

    confusions: dict[str, Counter[str]] = defaultdict(Counter)
    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    for row, target, choice, status in zip(rows, truth, choices, row_statuses, strict=True):
        spoken = at_level(row.language, task.level) if target == OUT_OF_SET else targets[target]
        confusions[spoken]["no-speech" if choice == UNDECIDED else targets[choice]] += 1
        statuses["out_of_set" if target == OUT_OF_SET else "known"][status] += 1
    results = map(Result.of, task.trials(rows, log_likelihoods)) if "known" in statuses else ()
    confidences = np.where(np.array(row_statuses) == "ok", confidences, -1)
    return {
        "results": [result.model_dump() for result in results],
        "recall": {
            name: round(100 * confusions[name][name] / confusions[name].total(), 2)
            for name in targets
            if name in confusions
        },
        "confusions": {name: dict(confusions[name].most_common()) for name in sorted(confusions)},
        "statuses": {name: dict(counts.most_common()) for name, counts in statuses.items()},
        "thresholds": by_threshold(confidences, right),
    } | ({"for_precision": for_precision(precision, confidences, right)} if precision else {})


def _answers(
    identifier: Identifier, rows: Sequence[Segment], scored: Scored
) -> tuple[Sequence[str], list[str], Floats, Mask]:
    """For each row: its status, its likeliest language, that one's probability, and whether it is the row's."""
    posteriors = identifier.posteriors(scored)
    likeliest = [identifier.candidates.names[number] for number in posteriors.argmax(axis=1)]
    right = np.array([bool(within(row.language, [name])) for row, name in zip(rows, likeliest, strict=True)])
    statuses = identifier.statuses(scored, np.array([row.end - row.start for row in rows]))
    return statuses, likeliest, posteriors.max(axis=1), right


def _write_rows(
    path: Path, identifier: Identifier, rows: Sequence[Segment], scored: Scored, overlaps: Sequence[str | None]
) -> None:
    header = ["path", "language", "answer", "probability", "right", "channel", "start", "end", "seen_in_training"]
    lines: list[list[str | float]] = []
    for row, status, likeliest, probability, right, overlap in zip(
        rows, *_answers(identifier, rows, scored), overlaps, strict=True
    ):
        answer = [likeliest if status == "ok" else status, probability if status in ("ok", "unknown") else ""]
        place = [row.channel, f"{row.start:.3f}", f"{row.end:.3f}" if row.end > row.start else ""]
        is_right = int(right and status == "ok")
        lines.append(
            [inert_path(str(Path(row.path).absolute())), row.language, *answer, is_right, *place, overlap or ""]
        )
    write_table(path, header, lines)


def _score(identifier: Identifier, wholes: Sequence[Segment], cores: int) -> Scored:
    """The scores of each channel, computed in batches.

    A batch is a run of one file's rows, and opens it once. A file that is most of the work makes several.
    """
    files = [list(same_file) for _, same_file in groupby(wholes, lambda whole: whole.path)]
    size = math.ceil(len(wholes) / cores)
    batches = [same_file[first : first + size] for same_file in files for first in range(0, len(same_file), size)]
    by_channel = chain.from_iterable(in_processes(partial(_score_batch, identifier), batches, cores))
    parts = with_progress(by_channel, "Scoring", len(wholes), "recordings")
    return Scored(*map(np.concatenate, zip(*parts, strict=True)))


def _score_batch(identifier: Identifier, batch: Sequence[Segment]) -> list[Scored]:
    with Recording(Path(batch[0].path)) as recording:
        return [identifier.scored(recording, whole.stretch)[0] for whole in batch]
