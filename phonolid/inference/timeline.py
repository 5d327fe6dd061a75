"""Where the language changes."""

import itertools
from collections.abc import Iterable

import numpy as np

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.speech.energy import runs
from phonolid.core.records import Floats, Ints, Mask
from phonolid.inference.answer import Span
from phonolid.inference.candidates import Candidates
from phonolid.inference.pipeline import Pipeline

_SHORTEST_FRAMES, _USUAL_FRAMES = 100, 250
# Against calibrated log-likelihoods: one language must fit a stretch this much better to take it from another.
_COST_OF_A_CHANGE = 4.0
_LONGEST_PAUSE_SECONDS = 5.0


def timeline(pipeline: Pipeline, candidates: Candidates, pieces: Iterable[tuple[float, Sound]]) -> tuple[Span, ...]:
    """The spans of each language in a channel, from its pieces, each with its start in seconds.

    Each window is scored by itself, since an encoder's frames would carry the language of their context.
    """
    times, log_posteriors = [], []
    for start, sound in pieces:
        if windows := speech_windows(pipeline.speech(sound)):
            times += (start + np.array(windows) / FRAMES_PER_SECOND).round(2).tolist()
            scored = pipeline.score_each([sound.cut(*window) for window in windows])
            log_posteriors.append(candidates.log_posteriors(scored.log_likelihoods))
    spans: list[Span] = []
    for (start, end), number in zip(times, viterbi_smoothing(np.vstack(log_posteriors)), strict=True):
        if spans and spans[-1].language == candidates.names[number] and start - spans[-1].end < _LONGEST_PAUSE_SECONDS:
            start = spans.pop().start
        spans.append(Span(start=start, end=end, language=candidates.names[number]))
    return tuple(spans)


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
