"""Answers for the channels of a recording."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError
from scipy.special import softmax

from phonolid.audio.recording import PIECE_SECONDS, Recording
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.core.records import Floats, Record, one_or_more
from phonolid.core.statistics import Statistics
from phonolid.errors import OptionError
from phonolid.inference.answer import Answer, Status
from phonolid.inference.candidates import Candidates
from phonolid.inference.explanation import Contest, explain
from phonolid.inference.levels import Level, at_level
from phonolid.inference.pipeline import Pipeline, Scored
from phonolid.inference.timeline import timeline

# Less speech than this, with its margins, gets no answer.
LEAST_SECONDS = 0.6


class Options(Record):
    """The options of `Model.identify`, checked."""

    languages: Annotated[tuple[str, ...], one_or_more] = ()
    priors: dict[str, float] = {}
    min_confidence: float = Field(default=0, ge=0, le=1)
    max_seconds: float | None = Field(default=None, ge=1)
    level: Level | None = None
    channel: NonNegativeInt | None = None
    top: PositiveInt | None = None
    timeline: bool = False
    explain: bool = False

    @classmethod
    def checked(cls, **options: Any) -> Self:
        """These options, or an OptionError that names each one at fault."""
        try:
            return cls(**options)
        except ValidationError as error:
            raise OptionError("\n".join(f"{fault['loc'][0]}: {fault['msg']}" for fault in error.errors())) from None


class Identifier:
    """A pipeline at one operating point. It may serve several threads."""

    def __init__(self, pipeline: Pipeline, options: Options) -> None:
        self.pipeline, self.options = pipeline, options
        self.candidates = Candidates(
            pipeline.classes, options.level, options.languages, options.priors, pipeline.log_priors
        )

    def answers(self, recording: Recording, path: str | None, threads: int = 1) -> list[Answer]:
        """An answer for the channel that was asked for, or for each that has speech of its own."""
        channels = recording.choose_channels(
            self.options.channel,
            0,
            math.inf,
            self.pipeline.channel_detector,
            stop_at_copies=bool(self.options.max_seconds),
        )
        findings = {channel: self._identify(recording, channel, threads) for channel in channels}
        return [
            Answer(path=path, channel=channel, track=recording.track_of(channel), warning=recording.warning(), **fields)
            for channel, fields in findings.items()
        ]

    def posteriors(self, scored: Scored) -> Floats:
        """`[segment, candidate]`: the posterior probabilities, with the priors applied."""
        return softmax(self.candidates.log_posteriors(scored.log_likelihoods), axis=1)

    def statuses(self, scored: Scored, audio_seconds: Floats) -> list[Status]:
        """The status of each segment, given its seconds of audio, speech or not.

        Very little audio is `too-short` rather than `no-speech`, as the detector cannot tell whether it holds speech.
        """
        posteriors = self.posteriors(scored)
        unknown = (posteriors.max(axis=1) < self.options.min_confidence) | self.candidates.is_other[
            posteriors.argmax(axis=1)
        ]
        # With only some languages allowed, the speech is taken to be in one of them.
        if not self.options.languages or self.candidates.has_other:
            unknown |= scored.out_of_set
        brief = (audio_seconds > 0) & (audio_seconds < LEAST_SECONDS)
        conditions = [brief, scored.seconds == 0, scored.seconds < LEAST_SECONDS, unknown]
        return np.select(conditions, ["too-short", "no-speech", "too-short", "unknown"], "ok").tolist()

    def _identify(self, recording: Recording, channel: int, threads: int) -> dict[str, Any]:
        """The fields of one channel's answer that depend on its speech."""
        # One piece is kept, with the speech found in it. Many are read again, so that memory stays flat.
        first_seconds = recording.reach(0, PIECE_SECONDS)
        kept = list(self._pieces(recording, channel)) if first_seconds < PIECE_SECONDS else []

        def pieces() -> Iterable[tuple[float, Sound]]:
            return kept or self._pieces(recording, channel)

        scored, statistics = self.pipeline.score_whole(lambda: (sound for _, sound in pieces()), threads)
        # Digital silence is `no-speech` however short it is.
        silent = bool(kept) and not kept[0][1].samples.any()
        (status,) = self.statuses(scored, np.array([0 if silent else first_seconds]))
        fields: dict[str, Any] = {"status": status, "speech_seconds": round(scored.seconds[0], 2)}
        fields |= {
            "timeline": () if self.options.timeline else None,
            "explanation": () if self.options.explain else None,
        }
        if status not in ("ok", "unknown"):
            return fields
        (posteriors,) = self.posteriors(scored)
        order = np.argsort(-posteriors, kind="stable")
        best = self.candidates.names[order[0]]
        fields["language"] = best if status == "ok" else None
        fields["closest"] = self._closest(best, statistics) if status == "unknown" else None
        fields["probabilities"] = {
            self.candidates.names[number]: posteriors[number] for number in order[: self.options.top]
        }
        if self.options.timeline:
            fields["timeline"] = timeline(self.pipeline, self.candidates, pieces())
        if self.options.explain:
            fields["explanation"], fields["explained"] = explain(
                self.pipeline, statistics, self._contest(best, scored), pieces()
            )
        return fields

    def _contest(self, best: str, scored: Scored) -> Contest:
        """The answer against the runner-up, which is among all languages if no other is allowed."""
        pipeline, field = self.pipeline, self.candidates
        if len(field.names) == 1:
            level = field.level if len({at_level(label, field.level) for label in pipeline.classes}) > 1 else "dialect"
            field = Candidates(pipeline.classes, level, (), {}, pipeline.log_priors)
        by_name = dict(zip(field.names, field.log_posteriors(scored.log_likelihoods)[0].tolist(), strict=True))
        best = best if best in by_name else max(by_name, key=by_name.__getitem__)
        of_best = by_name.pop(best)
        against = max(by_name, key=by_name.__getitem__)
        return Contest(against, field.members(best) - field.members(against), of_best - by_name[against])

    def _closest(self, best: str, statistics: list[Statistics]) -> str | None:
        """The likeliest of the world's languages, by the backgrounds that were heard or else by the model's classes."""
        worlds = {number: each.world for number, each in self.pipeline.backgrounds.items() if number < len(statistics)}
        if not worlds:
            return best if self.pipeline.names else None
        totals: Counter[str] = Counter()
        for number, world in worlds.items():
            totals.update(dict(zip(world.languages, world.log_posteriors(statistics[number])[0], strict=True)))
        return max(totals, key=totals.__getitem__)

    def _pieces(self, recording: Recording, channel: int) -> Iterator[tuple[float, Sound]]:
        """Each piece of the channel with its start in seconds, up to `max_seconds` of speech."""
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
