"""A small network that tells speech from silence, noise, tones and music. `tools/` holds its training."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.speech import cues
from phonolid.kernels import kernel
from phonolid.records import Floats, Mask, Record

WEIGHTS = Path(__file__).with_suffix(".npz")

FRAMES_PER_STEP = FRAMES_PER_SECOND * cues.STEP // cues.RATE
_SMOOTHING_STEPS = 5
# A stretch lasts while the log odds stay above this.
_LOWEST_ODDS = -1.5
# It is speech if its positive log odds sum to enough. Short audio needs less, having fewer chances of luck.
_SECONDS, _EVIDENCE_NEEDED = (1.0, 2.0, 5.0), (8.0, 18.0, 32.0)
# Weaker stretches are taken in when they lie this close to one that is.
_NEAR_STEPS = 15


class LearnedDetector(Record):
    kind: Literal["learned"] = "learned"
    margin_frames: NonNegativeInt = Field(default=10, description="Frames kept on both sides of speech.")

    def detect(self, sound: Sound) -> Mask:
        samples = sound.at(cues.RATE)
        frames = len(samples) * FRAMES_PER_SECOND // cues.RATE
        if frames < FRAMES_PER_STEP * _SMOOTHING_STEPS:
            return np.zeros(frames, bool)
        return _decide(log_odds(cues.speech_cues(samples)), sound.seconds, frames, self.margin_frames)


@kernel
def _decide(raw_odds: Floats, seconds: float, frames: int, margin: int) -> Mask:
    odds, reach = np.zeros(len(raw_odds)), _SMOOTHING_STEPS // 2
    for step in range(len(odds)):
        for nearby in raw_odds[max(0, step - reach) : step + reach + 1]:
            odds[step] += nearby / _SMOOTHING_STEPS
    needed = _EVIDENCE_NEEDED[0]
    for k in range(1, len(_SECONDS)):
        share = (seconds - _SECONDS[k - 1]) / (_SECONDS[k] - _SECONDS[k - 1])
        needed += min(max(share, 0.0), 1.0) * (_EVIDENCE_NEEDED[k] - _EVIDENCE_NEEDED[k - 1])
    stretches, first, evidence = [(0, 0, 0.0)], 0, 0.0
    for step in range(len(odds) + 1):
        if step < len(odds) and odds[step] > _LOWEST_ODDS:
            evidence += max(odds[step], 0.0)
        else:
            if evidence > 0:
                stretches.append((first, step, evidence))
            first, evidence = step + 1, 0.0
    near, speech = np.zeros(len(odds), np.bool_), np.zeros(frames, np.bool_)
    for first, end, evidence in stretches:
        if evidence >= needed:
            near[max(0, first - _NEAR_STEPS) : end + _NEAR_STEPS] = True
    for first, end, _ in stretches:
        if FRAMES_PER_STEP * first < frames and near[first:end].any():
            speech[max(0, FRAMES_PER_STEP * first - margin) : FRAMES_PER_STEP * end + margin] = True
    return speech


def log_odds(activations: Floats) -> Floats:
    *hidden, last = _layers()
    for layer in hidden:
        activations = activations @ layer[:-1]
        activations += layer[-1]
        np.maximum(activations, 0, out=activations)
    return (activations @ last[:-1] + last[-1])[:, 0]


@cache
def _layers() -> list[Floats]:
    """The last row of each is its bias."""
    with np.load(WEIGHTS) as layers:
        return list(layers.values())
