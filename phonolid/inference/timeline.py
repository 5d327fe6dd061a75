"""Where the language changes."""

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.speech.energy import runs
from phonolid.core.records import Floats, Ints, Mask
from phonolid.inference.answer import UNKNOWN, Span
from phonolid.inference.pipeline import Pipeline, Scored

_SHORTEST_FRAMES, _USUAL_FRAMES = 100, 250
# Against calibrated log-likelihoods: one language must fit a stretch this much better to take it from another.
_COST_OF_A_CHANGE = 4.0
# What each window gives to the language of the whole, which has heard far more than the window has.
_FAVOUR_OF_THE_WHOLE = 0.5
_LONGEST_PAUSE_SECONDS = 5.0

# For each segment: its posteriors, and its language or else its status.
Judge = Callable[[Scored], tuple[Floats, list[str]]]
_Stretch = tuple[int, int]


def timeline(pipeline: Pipeline, judge: Judge, pieces: Iterable[tuple[float, Sound]], of_whole: Floats) -> list[Span]:
    """The spans of each language in a channel, from its pieces, each with its start in seconds.

    Short windows find the changes. Each is scored by itself, since an encoder's frames would carry the language of
    their context. The stretches between the changes are then scored whole, which gives their languages.
    """
    spans: list[Span] = []
    for start, sound in pieces:
        speech = pipeline.speech(sound)
        stretches = _stretches(pipeline, judge, sound, speech_windows(speech), _FAVOUR_OF_THE_WHOLE * of_whole)
        for first, end in stretches:
            scored = pipeline.score_each([sound.cut(first, end)])
            (posteriors,), (language,) = judge(scored)
            if scored.seconds[0]:
                times = (round(start + frame / FRAMES_PER_SECOND, 2) for frame in (first, end))
                heard = round(speech[first:end].sum() / FRAMES_PER_SECOND, 2)
                span = dict(zip(("start", "end"), times, strict=True), speech_seconds=heard)
                _append(spans, Span(**span, language=language, probability=posteriors.max()))
    return spans


def shares(spans: Sequence[Span]) -> dict[str, float]:
    """Each language's share of the speech, largest first."""
    seconds: Counter[str] = Counter()
    for span in spans:
        seconds.update({span.language: span.speech_seconds})
    return {language: round(heard / seconds.total(), 3) for language, heard in seconds.most_common()}


def _stretches(
    pipeline: Pipeline, judge: Judge, sound: Sound, windows: list[_Stretch], favour: Floats
) -> list[_Stretch]:
    """Runs of windows in one language, with no long pause in them."""
    if len(windows) < 2:
        return windows
    scored = pipeline.score_each([sound.cut(*window) for window in windows])
    path = viterbi_smoothing(np.log(judge(scored)[0] + np.finfo(float).tiny) + favour)
    stretches = windows[:1]
    for (first, end), stays in zip(windows[1:], path[1:] == path[:-1], strict=True):
        joins = stays and first - stretches[-1][1] < _LONGEST_PAUSE_SECONDS * FRAMES_PER_SECOND
        stretches.append((stretches.pop()[0] if joins else first, end))
    return stretches


def _append(spans: list[Span], span: Span) -> None:
    """Add a span, joined to the last one if that is near and in the same language."""
    if spans and spans[-1].language == span.language and span.start - spans[-1].end < _LONGEST_PAUSE_SECONDS:
        last = spans.pop()
        seconds = last.speech_seconds, span.speech_seconds
        probability = float(np.average([last.probability, span.probability], weights=seconds))
        span = span.replaced(start=last.start, probability=probability, speech_seconds=round(sum(seconds), 2))
    spans.append(span)


def known_shares(spans: Sequence[Span]) -> dict[str, float]:
    """The `shares` of the spans that have a language."""
    return {language: share for language, share in shares(spans).items() if language != UNKNOWN}


def speech_windows(speech: Mask) -> list[tuple[int, int]]:
    """Windows of a few seconds, each as its first and its end frame in the mask.

    They end at pauses where they can, as that is where speakers change.
    """
    phrases: list[list[int]] = []
    for first, end in runs(speech):
        if phrases:
            previous_first, previous_end = phrases[-1]
            # A short phrase joins the next, unless a long pause parts them.
            if first - previous_end < _SHORTEST_FRAMES and previous_end - previous_first < _SHORTEST_FRAMES:
                phrases.pop()
                first = previous_first
        phrases.append([first, end])
    windows: list[tuple[int, int]] = []
    for first, end in phrases:
        count = max(1, round((end - first) / _USUAL_FRAMES))
        windows += itertools.pairwise(np.linspace(first, end, 1 + count).astype(int).tolist())
    return windows


def viterbi_smoothing(log_posteriors: Floats) -> Ints:
    """The language of each window, from `log_posteriors[window, language]`, by Viterbi with a cost for each change."""
    totals = log_posteriors.astype(np.float64)
    for window in range(1, len(totals)):
        totals[window] += np.maximum(totals[window - 1], totals[window - 1].max() - _COST_OF_A_CHANGE)
    path = totals.argmax(axis=1)
    for window in range(len(totals) - 2, -1, -1):
        if totals[window, path[window + 1]] >= totals[window].max() - _COST_OF_A_CHANGE:
            path[window] = path[window + 1]
    return path
