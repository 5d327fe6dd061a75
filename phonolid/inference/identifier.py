"""Answers for the channels of a recording."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Annotated, Any, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, ValidationError
from scipy.special import softmax

from phonolid.audio.recording import PIECE_SECONDS, Part, Recording
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.core.records import Floats, Record, one_or_more
from phonolid.core.statistics import Statistics
from phonolid.errors import OptionError
from phonolid.inference.answer import UNKNOWN, Answer, Status
from phonolid.inference.candidates import Candidates
from phonolid.inference.explanation import Contest, explain
from phonolid.inference.levels import Level, at_level
from phonolid.inference.pipeline import Pipeline, Scored
from phonolid.inference.timeline import known_shares, shares, timeline

# Less speech than this, with its margins, gets no answer.
LEAST_SECONDS = 0.6

_Pieces = Callable[[], Iterable[tuple[float, Sound]]]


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

    def answers(
        self, recording: Recording, path: str | None, threads: int = 1, part: Part | None = None
    ) -> list[Answer]:
        """An answer for the channel that was asked for, or for each that has speech of its own."""
        options, detector = self.options, self.pipeline.channel_detector
        parts = (part or Part()).by_channel(recording, options.channel, detector, bool(options.max_seconds))
        answers = [self._identify(recording, each, threads) for each in parts]
        return [
            answer.replaced(path=path, track=recording.track_of(answer.channel or 0), warning=recording.warning())
            for answer in answers
        ]

    def of_scores(
        self, scored: Scored | None, statistics: list[Statistics], channel: int | None, audio_seconds: float = 0
    ) -> Answer:
        """The answer for one segment's scores, or with None for no speech. `statistics` tell the closest language."""
        if not scored:
            return Answer(path=None, channel=channel, status="no-speech")
        (status,) = self.statuses(scored, np.array([audio_seconds]))
        answer = Answer(path=None, channel=channel, status=status, speech_seconds=round(scored.seconds[0], 2))
        if status not in ("ok", UNKNOWN):
            return answer
        names, (posteriors,) = self.candidates.names, self.posteriors(scored)
        best = names[posteriors.argmax()]
        return answer.replaced(
            language=best if status == "ok" else None,
            closest=self._closest(best, statistics) if status == UNKNOWN else None,
            probabilities=self._ranked(posteriors),
        )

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

    def scored(self, recording: Recording, part: Part, threads: int = 1) -> tuple[Scored, list[Statistics], _Pieces]:
        """The scores of one channel, the statistics behind them, and a function that gives its pieces again."""
        # One piece is kept, with the speech found in it. Many are read again, so that memory stays flat.
        is_short = part.first_seconds(recording) < PIECE_SECONDS
        kept = list(self._pieces(recording, part)) if is_short else []

        def pieces() -> Iterable[tuple[float, Sound]]:
            return kept or self._pieces(recording, part)

        return *self.pipeline.score_whole(lambda: (sound for _, sound in pieces()), threads), pieces

    def _identify(self, recording: Recording, part: Part, threads: int) -> Answer:
        seconds = part.first_seconds(recording)
        scored, statistics, pieces = self.scored(recording, part, threads)
        # Digital silence is `no-speech` however short it is.
        is_silent = seconds < LEAST_SECONDS and not any(sound.samples.any() for _, sound in pieces())
        answer = self.of_scores(scored, statistics, part.channel, 0 if is_silent else seconds)
        if self.options.timeline:
            answer = (
                self._with_timeline(answer, scored, pieces()) if answer.probabilities else answer.replaced(timeline=())
            )
        if self.options.explain and answer.probabilities:
            contest = self._contest(next(iter(answer.probabilities)), scored)
            explanation, explained = explain(self.pipeline, statistics, contest, pieces())
            return answer.replaced(explanation=explanation, explained=explained)
        return answer.replaced(explanation=()) if self.options.explain else answer

    def _with_timeline(self, answer: Answer, whole: Scored, pieces: Iterable[tuple[float, Sound]]) -> Answer:
        """The answer with its timeline. The two never disagree.

        Where the timeline finds one language, the whole has heard more and names it. Where it finds several and the
        whole is none of them, as a mixture may be, the answer is the language with the most speech.
        """

        def judge(scored: Scored) -> tuple[Floats, list[str]]:
            posteriors, statuses = self.posteriors(scored), self.statuses(scored, np.zeros(len(scored.seconds)))
            pairs = zip(posteriors.argmax(axis=1), statuses, strict=True)
            return posteriors, [self.candidates.names[best] if status == "ok" else UNKNOWN for best, status in pairs]

        (posteriors,) = self.posteriors(whole)
        spans, label = timeline(self.pipeline, judge, pieces, posteriors), answer.language or UNKNOWN
        if len(shares(spans)) == 1:
            spans = [span.replaced(language=label, probability=posteriors.max()) for span in spans]
        elif spans and label not in shares(spans):
            known = known_shares(spans)
            by_name = np.array([known.get(name, 0) for name in self.candidates.names]) / sum(known.values())
            answer = answer.replaced(
                status="ok", language=next(iter(known)), closest=None, probabilities=self._ranked(by_name)
            )
        return answer.replaced(timeline=tuple(spans), shares=shares(spans))

    def _ranked(self, posteriors: Floats) -> dict[str, float]:
        order = np.argsort(-posteriors, kind="stable")[: self.options.top]
        return {self.candidates.names[number]: posteriors[number] for number in order}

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

    def _pieces(self, recording: Recording, part: Part) -> Iterator[tuple[float, Sound]]:
        """Each piece of the channel with its start in seconds, up to `max_seconds` of speech."""
        wanted = round(self.options.max_seconds * FRAMES_PER_SECOND) if self.options.max_seconds else None
        for start, end in recording.spans(part.start, part.end):
            sound = recording.sound(part.channel or 0, start, end)
            if wanted is not None:
                spoken = np.flatnonzero(self.pipeline.speech(sound))
                if len(spoken) >= wanted:
                    yield start, sound.cut(0, int(spoken[wanted - 1]) + 1)
                    return
                wanted -= len(spoken)
            yield start, sound
