"""Held-out scores for each row of a corpus, for an audit of its labels."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from phonolid.core.records import Floats
from phonolid.corpus.cutting import make_segments
from phonolid.corpus.labels import language_of
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment
from phonolid.corpus.world import as_known
from phonolid.errors import PhonolidError
from phonolid.evaluation.audit import Finding, ranked_findings
from phonolid.inference.levels import Level, default_level
from phonolid.inference.model import Model
from phonolid.workflow.extension import AddedSpeech, HeldOutChunks, for_new_classes, require_extensible

# The prior of all the model's languages together that no row is labelled with.
_SHARE_OF_OTHERS = 0.02


def audit_rows(model: Model, rows: Sequence[Row], level: Level | None, cores: int) -> list[Finding]:
    """The findings of a model that has also learned each row's label from the other speakers, worst first."""
    require_extensible(model, "The model")
    spellings = as_known({row.language for row in rows}, model.classes, model.names)
    labels = sorted(set(spellings.values()))
    new = [label for label in labels if label not in model.classes]
    segments = make_segments(rows, None, cores, channel_detector=model.channel_detector)
    renamed = [segment.replaced(language=spellings[segment.language]) for segment in segments]
    speech = AddedSpeech(for_new_classes(model) if new else model, renamed, (*model.classes, *new), cores)
    _, scores = speech.cross_validated(with_priors=False)
    is_label = np.isin(speech.classes, labels)
    # A word of the user's own may stand for any of the model's languages, which must not then be its rival.
    has_own_words = not set(map(language_of, new)) <= set(map(language_of, model.classes))
    is_other = ~np.isin(list(map(language_of, speech.classes)), list(map(language_of, labels))) & (not has_own_words)
    if (is_label | is_other).sum() < 2:
        raise PhonolidError(f"All rows have the label {labels[0]!r}, which is no language of the model's.")
    scores = np.where(is_other, scores + np.log(_SHARE_OF_OTHERS * len(labels) / max(1, int(is_other.sum()))), scores)
    classes = np.array(speech.classes)[is_label | is_other].tolist()
    by_channel = _joined(segments, speech.segments, scores[:, is_label | is_other])
    wholes = [whole for whole, _ in by_channel]
    own = [spellings[whole.language] for whole in wholes]
    return ranked_findings(
        wholes, np.array([row for _, row in by_channel]), classes, own, level or default_level(labels)
    )


def audit_training(rows: Sequence[Row], held_out: HeldOutChunks, model: Model) -> list[Finding]:
    """The findings for those of the training rows that were held out."""
    by_id = {row.id: row for row in rows}
    wholes, scores = zip(*_joined(held_out.segments, *held_out), strict=True)
    # The segments may be from a copy of the manifest, which has other lines.
    originals = [_original(whole, by_id) for whole in wholes]
    labels = [whole.language for whole in wholes]
    return ranked_findings(originals, np.array(scores), model.classes, labels, default_level(sorted(set(labels))))


def _original(whole: Segment, by_id: Mapping[str, Row]) -> Row:
    row = by_id.get(whole.parent) or by_id[whole.parent.removesuffix(f"-c{whole.channel}")]
    return row.replaced(channel=whole.channel)


def _joined(
    segments: Sequence[Segment], scored: Sequence[Segment], log_likelihoods: Floats
) -> list[tuple[Segment, Floats]]:
    """Each channel of each row among `segments`, with the mean of its `scored` chunks' log-likelihoods, or zeros."""
    chunks, scores = defaultdict(list), defaultdict(list)
    for segment in segments:
        if segment.role == "chunk":
            chunks[segment.origin, segment.parent].append(segment)
    for segment, of_segment in zip(scored, log_likelihoods, strict=True):
        if segment.role == "chunk":
            scores[segment.origin, segment.parent].append(of_segment)
    nothing = [np.zeros(log_likelihoods.shape[1])]
    return [(own[0].replaced(end=own[-1].end), np.mean(scores[key] or nothing, axis=0)) for key, own in chunks.items()]
