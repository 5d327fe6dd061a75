"""One channel of a live call: its statistics so far, at a cost for each second that does not grow."""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.core.records import Floats, Mask
from phonolid.core.statistics import Statistics
from phonolid.inference.pipeline import Pipeline, Scored

# Seconds of speech. The open window is encoded anew as it grows, so a longer one costs more for each second.
_LONGEST_WINDOW, _LONGEST_WHEN_SURE, _LEAST_BEFORE_A_PAUSE = 4.5, 3.0, 2.5
# The latest window is too short to tell the current language by itself until it has this much.
_LEAST_CURRENT = 2.0
# Seconds of audio: a pause, the most that a window lasts, and what is kept of one that has no speech.
_PAUSE, _MOST_AUDIO, _CONTEXT = 0.3, 12, 4


class _Window:
    """A stretch of sound, and the statistics of those of the pipeline's stages that have been asked for."""

    def __init__(self, pipeline: Pipeline, sound: Sound) -> None:
        self._pipeline, self._sound = pipeline, sound
        self.first = pipeline.extract([sound], pipeline.stages[0])
        self.later: list[Statistics] = []
        self.has_speech = bool(pipeline.speech_seconds(self.first[0])[0])

    def with_later(self) -> list[Statistics]:
        self.later = self.later or self._pipeline.extract([self._sound], self._pipeline.stages[1])
        return self.later


class Listener:
    """Hears a channel in windows of a few seconds. Those that are closed live on only as sums.

    `whole` and `recent` are the scores of all the speech and of the last few seconds, or None before there is any.
    Stages after a shortcut hear only the windows in which they are needed.
    """

    def __init__(self, pipeline: Pipeline, rate: int) -> None:
        self._pipeline, self._rate = pipeline, rate
        self._samples: Floats = np.zeros(0, np.float32)
        self._speech_frames = 0
        self._open: _Window | None = None
        self._last: _Window | None = None
        self._first_sums: list[Statistics] = []
        self._later_sums: list[Statistics] = []
        self.whole: Scored | None = None
        self.recent: Scored | None = None
        self.statistics: list[Statistics] = []

    def hear(self, samples: Floats, is_sure: bool, is_last: bool = False) -> None:
        """Take the next samples. While the answer `is_sure`, it is brought up to date only as a window closes."""
        self._samples = np.concatenate([self._samples, samples])
        sound = Sound(self._samples, self._rate)
        speech = self._pipeline.speech(sound)
        if not speech.any():
            self._close(keep_seconds=_CONTEXT if not self._open else 0)
            return
        closes = is_last or sound.seconds >= _MOST_AUDIO or _is_full(speech, is_sure)
        if (closes or not is_sure) and speech.sum() != self._speech_frames:
            self._open, self._speech_frames = _Window(self._pipeline, sound), int(speech.sum())
            self._score()
        if closes:
            self._close(keep_seconds=0)

    def _score(self) -> None:
        window = self._open
        assert window
        if not window.has_speech:
            return
        self.statistics = _added(self._first_sums, window.first)

        def later_stages(_: Mask) -> list[Statistics]:
            later = _added(self._later_sums, window.with_later())
            self.statistics = [*self.statistics, *later]
            return later

        self.whole = self.recent = self._pipeline.score_in_stages(self.statistics, later_stages)
        if last := self._last:
            recent = [last, window] if window.first[0].seconds[0] < _LEAST_CURRENT else [window]
            self.recent = self._pipeline.score_in_stages(
                reduce(_added, (each.first for each in recent)),
                lambda _: reduce(_added, (each.with_later() for each in recent)),
            )

    def _close(self, keep_seconds: int) -> None:
        if (window := self._open) and window.has_speech:
            self._first_sums = _added(self._first_sums, window.first)
            self._later_sums = _added(self._later_sums, window.later)
            self._last = window
        self._open, self._speech_frames = None, 0
        self._samples = self._samples[max(0, len(self._samples) - keep_seconds * self._rate) :]


def _is_full(speech: Mask, is_sure: bool) -> bool:
    seconds = speech.sum() / FRAMES_PER_SECOND
    ends_in_a_pause = not speech[-round(_PAUSE * FRAMES_PER_SECOND) :].any()
    longest = _LONGEST_WHEN_SURE if is_sure else _LONGEST_WINDOW
    return bool(seconds >= (_LEAST_BEFORE_A_PAUSE if ends_in_a_pause else longest))


def _added(one: Sequence[Statistics], other: Sequence[Statistics]) -> list[Statistics]:
    """The sums of two lists of the branches' statistics, either of which may be empty."""
    if not (one and other):
        return list(one or other)
    return [first.plus(second) for first, second in zip(one, other, strict=True)]
