"""Ranking labelled rows by how wrong their labels look."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.special import softmax

from phonolid.core.files import write_table
from phonolid.core.records import Floats, Record
from phonolid.core.text import inert_path
from phonolid.corpus.manifest import Row
from phonolid.inference.levels import Level, at_level, pool_dialects


class Finding(Record):
    """How well one row's label fits its speech, by a model that did not learn from its speaker.

    Attributes:
        path: The recording.
        line: The row's line in its manifest, or None if it is from a folder.
        language: Its label.
        suggested: The likeliest label, which is its own if all is well. It is None if the row has no speech.
        probability: That of its own label, or 0 with no speech.
        channel: The channel, counted from 0.
        start: In seconds, as is `end`.
    """

    path: str
    line: int | None
    language: str
    suggested: str | None
    probability: float
    channel: int | None
    start: float
    end: float | None


def ranked_findings(
    rows: Sequence[Row], log_likelihoods: Floats, classes: Sequence[str], labels: Sequence[str], level: Level
) -> list[Finding]:
    """A finding for each row, worst first. `labels` are the rows' classes. Equal likelihoods stand for no speech."""
    names, pooled = pool_dialects(log_likelihoods, classes, level)
    spellings = {label: row.language for label, row in zip(labels, rows, strict=True)}
    findings = []
    for row, label, posteriors in zip(rows, labels, softmax(pooled, axis=1), strict=True):
        has_speech, likeliest = np.ptp(posteriors) > 0, names[posteriors.argmax()]
        line = row.origin.rpartition(":")[2] if row.origin != row.path else ""
        findings.append(
            Finding(
                **row.model_dump(include={"path", "language", "channel", "start", "end"}),
                line=int(line) if line.isdecimal() else None,
                suggested=spellings.get(likeliest, likeliest) if has_speech else None,
                probability=float(posteriors[names.index(at_level(label, level))] * has_speech),
            )
        )
    return sorted(findings, key=lambda finding: finding.probability)


def write_findings(path: Path, findings: Sequence[Finding]) -> None:
    """Write them as a table that is a manifest too."""
    rows = (dict(finding) | {"path": inert_path(str(Path(finding.path).absolute()))} for finding in findings)
    write_table(
        path, list(Finding.model_fields), (["" if cell is None else cell for cell in row.values()] for row in rows)
    )
