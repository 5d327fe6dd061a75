"""What `identify` returns."""

import json
from typing import Final, Literal

from phonolid.core.records import Record

Status = Literal["ok", "unknown", "no-speech", "too-short", "error"]
UNKNOWN: Final = "unknown"


class Span(Record):
    """A stretch of a timeline in one language.

    Attributes:
        start: In seconds from the start of the recording, as is `end`.
        language: Or `unknown`, for the same causes as an answer is.
        probability: That of the stretch's likeliest language.
        speech_seconds: How much of it is speech.
    """

    start: float
    end: float
    language: str
    probability: float
    speech_seconds: float


class Contribution(Record):
    """An n-gram that speaks for an answer.

    Attributes:
        ngram: Its phones.
        tokenizer: The name of the tokenizer that counted it.
        weight: What it adds to the log-likelihood of the answer, over that of the runner-up.
        heard_at: A few times at which it is clearest, in seconds from the start of the recording.
    """

    ngram: tuple[str, ...]
    tokenizer: str
    weight: float
    heard_at: tuple[float, ...]


class Explained(Record):
    """How much of an answer its n-grams account for.

    Attributes:
        against: The runner-up.
        log_odds: Of the answer against that.
        of_ngrams: What all the n-grams add to those log odds. The rest is from other classifiers, and from priors.
        share: That as a share of the log odds. It is below 0 where the n-grams favour the runner-up.
    """

    against: str
    log_odds: float
    of_ngrams: float
    share: float


class Answer(Record):
    """The language of one channel of a recording.

    Attributes:
        path: The recording's path or name, or None if it has none, as bytes and samples do not.
        channel: The channel, counted from 0. It may be None with the status `error`.
        status: `ok`; `unknown` if the speech fits none of the languages, or the top probability is below
            `min_confidence`; `no-speech`; `too-short` for under 0.6 s of speech; or `error` if the audio cannot be
            read, for which `Model.identify` raises instead.
        language: The likeliest language. It is None unless the status is `ok`.
        closest: With the status `unknown`, the likeliest of the world's languages, if the model knows those.
        probabilities: Each language's posterior, likeliest first. It is empty unless the status is `ok` or `unknown`.
        speech_seconds: How much speech was scored.
        timeline: The spans of each language in order, if they were asked for.
        shares: With a timeline, each language's share of the speech, largest first.
        explanation: The n-grams that weighed most, heaviest first, if they were asked for.
        explained: What they were weighed against, and how much all n-grams account for, if the model has any.
        error: What went wrong, with the status `error`.
        track: The channel's sound track, counted from 0, where a file has several.
        warning: What was lost from the audio, if any was.
    """

    path: str | None
    channel: int | None
    status: Status
    language: str | None = None
    closest: str | None = None
    probabilities: dict[str, float] = {}
    speech_seconds: float = 0.0
    timeline: tuple[Span, ...] | None = None
    shares: dict[str, float] | None = None
    explanation: tuple[Contribution, ...] | None = None
    explained: Explained | None = None
    error: str | None = None
    track: int | None = None
    warning: str | None = None

    def to_json(self) -> str:
        """The line that `identify --json` prints. `closest` and the fields from `timeline` on are left out if None."""
        optional = ("closest", "timeline", "shares", "explanation", "explained", "error", "track", "warning")
        return json.dumps(self.model_dump(exclude={name for name in optional if getattr(self, name) is None}))


class LiveAnswer(Answer):
    """The answer for all that a stream has heard of one channel.

    Attributes:
        seconds: The audio so far.
        sure: Whether `language` may be acted on, at the stream's error rate. A change of language takes that back.
        current: The language of the last few seconds of speech, or None if they have none.
    """

    seconds: float
    sure: bool
    current: str | None
