"""Measuring a model on labelled recordings."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain, compress, groupby, islice
from typing import Any

import numpy as np

from phonolid.audio.sound import Sound
from phonolid.core.parallel import in_processes
from phonolid.core.progress import with_progress
from phonolid.core.records import Mask
from phonolid.corpus.cutting import make_segments
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment, by_parent, sounds
from phonolid.evaluation.metrics import OUT_OF_SET, UNDECIDED, forced_choices
from phonolid.evaluation.results import Result
from phonolid.evaluation.trials import Task
from phonolid.inference.identifier import Identifier, Options
from phonolid.inference.levels import Level, at_level
from phonolid.inference.model import Model
from phonolid.inference.pipeline import Scored

Findings = dict[str, Any]


def evaluate_model(model: Model, rows: Sequence[Row], level: Level | None, include_seen: bool, cores: int) -> Findings:
    """The measures of the rows that are new to the model, and under `seen_in_training` those of any others.

    With `include_seen`, or if the model has no fingerprints, all the rows are measured together.
    """
    identifier = Identifier(model, Options.checked(level=level))
    channels = by_parent(make_segments(rows, None, cores, channel_detector=model.channel_detector))
    scored = _score(model, channels, cores)
    if include_seen or not model.training_fingerprints:
        return _measure(identifier, channels, scored)
    overlaps = model.training_fingerprints.overlaps([pieces[0] for pieces in channels])

    def measure(chosen: Mask) -> Findings:
        return _measure(identifier, list(compress(channels, chosen)), scored.rows(chosen))

    seen = np.array([overlap is not None for overlap in overlaps])
    findings = measure(~seen)
    if seen.any():
        findings["seen_in_training"] = {"shared": dict(Counter(filter(None, overlaps)))} | measure(seen)
    return findings


def _measure(identifier: Identifier, channels: Sequence[Sequence[Segment]], scored: Scored) -> Findings:
    """The results, recall, confusions and statuses of scored channels, with rates in per cent.

    Recall and confusions are of the forced choice; `statuses` are what `identify` says.
    """
    if not channels:
        return {"results": [], "recall": {}, "confusions": {}, "statuses": {}}
    task, rows = Task(identifier.pipeline.classes, identifier.candidates.level), [pieces[0] for pieces in channels]
    truth, targets = task.truth(rows), task.targets()
    choices = forced_choices(task.split(scored.log_likelihoods)[0])
    row_statuses = identifier.statuses(scored, np.array([pieces[-1].end - pieces[0].start for pieces in channels]))

    confusions: dict[str, Counter[str]] = defaultdict(Counter)
    statuses: dict[str, Counter[str]] = defaultdict(Counter)
    for row, target, choice, status in zip(rows, truth, choices, row_statuses, strict=True):
        spoken = at_level(row.language, task.level) if target == OUT_OF_SET else targets[target]
        confusions[spoken]["no-speech" if choice == UNDECIDED else targets[choice]] += 1
        statuses["out_of_set" if target == OUT_OF_SET else "known"][status] += 1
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


def _score(model: Model, channels: Sequence[Sequence[Segment]], cores: int) -> Scored:
    """The scores of each channel, computed in batches.

    A batch is a run of one file's rows, and opens it once. A file that is most of the work makes several.
    """
    files = [list(same_file) for _, same_file in groupby(channels, lambda pieces: pieces[0].path)]
    size = math.ceil(len(channels) / cores)
    batches = [same_file[first : first + size] for same_file in files for first in range(0, len(same_file), size)]
    by_channel = chain.from_iterable(in_processes(partial(_score_batch, model), batches, cores))
    parts = with_progress(by_channel, "Scoring", len(channels), "recordings")
    return Scored(*map(np.concatenate, zip(*parts, strict=True)))


def _score_batch(model: Model, batch: Sequence[Sequence[Segment]]) -> list[Scored]:
    audio = sounds(chain.from_iterable(batch))
    return [_score_pieces(model, islice(audio, len(pieces)), len(pieces)) for pieces in batch]


def _score_pieces(model: Model, pieces: Iterator[Sound], count: int) -> Scored:
    """Many pieces can be neither kept nor read twice, so they go through all branches, needed or not."""
    if count > 1:
        return model.score(model.extract_whole(pieces))
    kept = list(pieces)
    scored, _ = model.score_whole(lambda: kept)
    return scored
