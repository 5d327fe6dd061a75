"""Answers for the channels of a recording."""

import math
from collections.abc import Iterable, Iterator
from typing import Annotated, Any

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt

from phonolid.answers.answer import Answer, Status
from phonolid.answers.choice import Choice
from phonolid.answers.explanation import explain
from phonolid.answers.timeline import timeline
from phonolid.audio.recording import PIECE_SECONDS, Recording
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.evaluation.decisions import Level, probabilities
from phonolid.pipeline import Pipeline, Scored
from phonolid.records import Floats, Record, one_or_more

# Of speech with its margins. Less than this gets no answer.
LEAST_SECONDS = 0.6


class Options(Record):
    languages: Annotated[tuple[str, ...], one_or_more] = ()
    priors: dict[str, float] = {}
    min_confidence: float = Field(default=0, ge=0, le=1)
    max_seconds: float | None = Field(default=None, ge=1)
    level: Level | None = None
    channel: NonNegativeInt | None = None
    top: PositiveInt | None = None
    timeline: bool = False
    explain: bool = False


class Listener:
    """A pipeline at one operating point. It may serve several threads."""

    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        self.pipeline, self.options = pipeline, options
        self.choice = Choice(pipeline.classes, options.level, options.languages, options.priors)

    def answers(self, recording: Recording, path: str | None, threads: int = 1) -> list[Answer]:
        channels = recording.choose_channels(self.options.channel, 0, math.inf, briefly=bool(self.options.max_seconds))
        findings = {channel: self._hear(recording, channel, threads) for channel in channels}
        return [
            Answer(path=path, channel=channel, track=recording.track_of(channel), warning=recording.warning(), **found)
            for channel, found in findings.items()
        ]

    def chances(self, scored: Scored) -> Floats:
        return probabilities(self.choice.weigh(scored.log_likelihoods))

    def statuses(self, scored: Scored, audio_seconds: Floats) -> list[Status]:
        """In very little audio, the detector cannot tell whether there is speech either."""
        doubtful = self.chances(scored).max(axis=1) < self.options.min_confidence
        unknown = doubtful | (scored.unfamiliar & (not self.options.languages))
        brief = (audio_seconds > 0) & (audio_seconds < LEAST_SECONDS)
        conditions = [brief, scored.seconds == 0, scored.seconds < LEAST_SECONDS, unknown]
        return np.select(conditions, ["too-short", "no-speech", "too-short", "unknown"], "ok").tolist()

    def _hear(self, recording: Recording, channel: int, threads: int) -> dict[str, Any]:
        # One piece is kept, with the speech found in it. Many are read again, so that memory stays flat.
        first_seconds = recording.reach(0, PIECE_SECONDS)
        kept = list(self._pieces(recording, channel)) if first_seconds < PIECE_SECONDS else []

        def heard() -> Iterable[tuple[float, Sound]]:
            return kept or self._pieces(recording, channel)

        statistics = self.pipeline.extract_whole((sound for _, sound in heard()), threads)
        scored = self.pipeline.score(statistics)
        silent = bool(kept) and not kept[0][1].samples.any()
        (status,) = self.statuses(scored, np.array([0 if silent else first_seconds]))
        found: dict[str, Any] = {"status": status, "speech_seconds": round(scored.seconds[0], 2)}
        found |= {
            "timeline": () if self.options.timeline else None,
            "explanation": () if self.options.explain else None,
        }
        if status not in ("ok", "unknown"):
            return found
        (chances,) = self.chances(scored)
        order = np.argsort(-chances, kind="stable")
        best = self.choice.names[order[0]]
        found["language"] = best if status == "ok" else None
        found["probabilities"] = {self.choice.names[k]: chances[k] for k in order[: self.options.top]}
        if self.options.timeline:
            found["timeline"] = timeline(self.pipeline, self.choice, heard())
        if self.options.explain:
            found["explanation"] = explain(self.pipeline, statistics, self.choice.contrast(best), heard())
        return found

    def _pieces(self, recording: Recording, channel: int) -> Iterator[tuple[float, Sound]]:
        """Each piece with its start, until `max_seconds` of speech have been heard."""
        wanted = round(self.options.max_seconds * FRAMES_PER_SECOND) if self.options.max_seconds else None
        for start, end in recording.spans(0, math.inf):
            sound = recording.sound(channel, start, end)
            if wanted is not None:
                spoken = np.flatnonzero(self.pipeline.speech(sound))
                if len(spoken) >= wanted:
                    yield start, sound.cut(0, int(spoken[wanted - 1]) + 1)
                    return
                wanted -= len(spoken)
            yield start, sound
