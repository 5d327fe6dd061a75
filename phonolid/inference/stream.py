"""Answers for a live call, brought up to date with each second of its audio."""

import math
from collections.abc import Iterator

import numpy as np
from numpy.typing import ArrayLike

from phonolid.audio.channels import channels_with_speech, is_a_copy
from phonolid.audio.crosstalk import replace_any_leaks
from phonolid.audio.live import Seconds
from phonolid.audio.recording import Recording, require_rate
from phonolid.audio.sound import Sound
from phonolid.audio.tracks import Samples
from phonolid.core.records import Floats
from phonolid.errors import AudioError, OptionError, PhonolidError
from phonolid.inference.answer import Answer, LiveAnswer
from phonolid.inference.identifier import Identifier
from phonolid.inference.listener import Listener

# Leaks and copies are looked for in so many of the latest seconds.
_RECENT_SECONDS = 6
# A call of up to so many samples, over all its channels, is kept for its last answer: a minute at 16 kHz.
_MOST_KEPT_SAMPLES = 960_000
# Later answers hardly differ from one look to the next, and so spend no more of the error rate.
_MOST_LOOKS = 4


class Stream:
    """The language of audio that arrives in blocks. `Model.stream` makes one, for one call and one thread."""

    def __init__(self, identifier: Identifier, rate: int, error_rate: float) -> None:
        if not (isinstance(error_rate, int | float) and 0 < error_rate < 1):
            raise OptionError(f"error_rate: {error_rate!r} is not between 0 and 1")
        require_rate(rate)
        self._identifier, self._rate, self._error_rate = identifier, int(rate), error_rate
        self._seconds, self._samples_heard, self._is_finished = Seconds(self._rate), 0, False
        self._recent: list[Floats] = []
        self._kept: list[Floats] | None = []
        self._listeners: dict[int, Listener] = {}
        self._answers: dict[int, LiveAnswer] = {}

    def push(self, samples: ArrayLike) -> list[LiveAnswer]:
        """Take a block of any size, and return the answers as of the last whole second.

        There is one for each channel that has had speech of its own, and always at least one.

        Args:
            samples: Floats with full scale at 1, or integer PCM, shaped (samples,) or (samples, channels).

        Raises:
            AudioError: They are no such samples, or have other channels than the first block.
        """
        for _ in self.updates(samples):
            pass
        return self._current_answers()

    def updates(self, samples: ArrayLike) -> Iterator[list[LiveAnswer]]:
        """Take a block as `push` does, and yield the answers after each second that it completes."""
        if self._is_finished:
            raise PhonolidError("This stream is finished. Make a new one for the next call.")
        for second in self._seconds.add(samples):
            self._hear(second, is_last=False)
            yield self._current_answers()

    def completes_a_second(self, samples: int) -> bool:
        """Whether a block of so many samples would be worked on. Any other is only kept, which takes no time."""
        return samples >= self._seconds.lacking

    def finish(self) -> list[LiveAnswer]:
        """End the call, and return the answers for all of it. For a short call, those are exactly `identify`'s."""
        if not self._is_finished:
            rest = self._seconds.rest()
            if rest is not None or self._recent:
                self._hear(self._recent[-1][:0] if rest is None else rest, is_last=True)
            if self._kept:
                with Recording(Samples(np.concatenate(self._kept), self._rate, channels_last=True)) as recording:
                    answers = self._identifier.answers(recording, None)
                self._answers = {each.channel or 0: self._live(each) for each in answers}
            self._is_finished, self._kept, self._recent, self._listeners = True, None, [], {}
        return self._current_answers()

    def _hear(self, block: Floats, is_last: bool) -> None:
        self._samples_heard += len(block)
        if self._kept is not None:
            self._kept = [*self._kept, block] if self._samples_heard * block.shape[1] <= _MOST_KEPT_SAMPLES else None
        self._recent = [*self._recent[1 - _RECENT_SECONDS :], block]
        recent = np.concatenate(self._recent)
        if recent.shape[1] == 2:
            replace_any_leaks(recent, self._rate)
        known = set(self._listeners)
        for channel in self._new_channels(recent):
            self._listeners[channel] = Listener(self._identifier.pipeline, self._rate)
        for channel, listener in self._listeners.items():
            is_sure = channel in self._answers and self._answers[channel].sure
            listener.hear(recent[len(recent) - len(block) if channel in known else 0 :, channel], is_sure, is_last)
            self._answers[channel] = self._live(
                self._identifier.of_scores(listener.whole, listener.statistics, channel)
            )

    def _new_channels(self, recent: Floats) -> list[int]:
        """The channels that have just begun to have speech of their own."""
        wanted, count = self._identifier.options.channel, recent.shape[1]
        if wanted is not None and wanted >= count:
            raise AudioError(f"The audio has no channel {wanted}: it has {count}, counted from 0")
        if wanted is not None or count == 1:
            return [] if self._listeners else [wanted or 0]
        sounds, detector = [Sound(side, self._rate) for side in recent.T], self._identifier.pipeline.channel_detector
        speaking = [
            each for each in range(count) if each not in self._listeners and sounds[each].speech(detector).any()
        ]
        if speaking and not self._listeners:
            return channels_with_speech([sounds], detector, copies_stay_copies=True)
        return [
            each for each in speaking if not any(is_a_copy(sounds[each], sounds[known]) for known in self._listeners)
        ]

    def _live(self, answer: Answer) -> LiveAnswer:
        listener, current = self._listeners.get(answer.channel or 0), answer.language
        if listener and listener.recent is not listener.whole:
            current = self._identifier.of_scores(listener.recent, [], answer.channel).language
        doubt = 1 - max(answer.probabilities.values(), default=0)
        is_sure = bool(answer.language) and current == answer.language and doubt <= self._allowed(answer.speech_seconds)
        return LiveAnswer(**dict(answer), seconds=self._seconds_heard, sure=is_sure, current=current)

    def _allowed(self, speech_seconds: float) -> float:
        """The doubt that an answer may have and be sure.

        Each doubling of the speech is a new look, and look k spends 1 / (k (k + 1)) of the error rate.
        """
        look = min(_MOST_LOOKS, 1 + int(math.log2(max(1, speech_seconds))))
        return self._error_rate / (look * (look + 1))

    @property
    def _seconds_heard(self) -> float:
        return round(self._samples_heard / self._rate, 3)

    def _current_answers(self) -> list[LiveAnswer]:
        if not self._answers:
            return [self._live(self._identifier.of_scores(None, [], self._identifier.options.channel or 0))]
        return [self._answers[channel] for channel in sorted(self._answers)]
