"""What `identify` returns."""

import json
from typing import Literal

from phonolid.core.records import Record

Status = Literal["ok", "unknown", "no-speech", "too-short", "error"]


class Span(Record):
    start: float
    end: float
    language: str


class Contribution(Record):
    """`weight` is what the n-gram adds to the log-likelihood of the answer, over that of the other languages."""

    ngram: tuple[str, ...]
    tokenizer: str
    weight: float
    heard_at: tuple[float, ...]


class Answer(Record):
    """For one channel. `language` is None unless the status is `ok`. The likeliest language comes first.

    `track` is set where a file has several sound tracks, and `warning` where some of its audio was lost.
    """

    path: str | None
    channel: int | None
    status: Status
    language: str | None = None
    probabilities: dict[str, float] = {}
    speech_seconds: float = 0.0
    timeline: tuple[Span, ...] | None = None
    explanation: tuple[Contribution, ...] | None = None
    error: str | None = None
    track: int | None = None
    warning: str | None = None

    def to_json(self) -> str:
        optional = ("timeline", "explanation", "error", "track", "warning")
        return json.dumps(self.model_dump(exclude={name for name in optional if getattr(self, name) is None}))
