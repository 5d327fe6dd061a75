"""A small network that tells speech from silence, noise, tones and music. `tools/` holds its training."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.speech import cues
from phonolid.audio.speech.energy import runs, widened
from phonolid.records import Floats, Mask, Record

WEIGHTS = Path(__file__).with_suffix(".npz")

FRAMES_PER_STEP = FRAMES_PER_SECOND * cues.STEP // cues.RATE
_SMOOTHING_STEPS = 5
# A stretch lasts while the log odds stay above this.
_LOWEST_ODDS = -1.5
# It is speech if its positive log odds sum to enough. Short audio needs less, having fewer chances of luck.
_SECONDS, _EVIDENCE_NEEDED = (1, 2, 5), (8, 18, 32)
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
        odds = np.convolve(log_odds(cues.speech_cues(samples)), np.ones(_SMOOTHING_STEPS) / _SMOOTHING_STEPS, "same")
        stretches = [slice(*run) for run in runs(odds > _LOWEST_ODDS)]
        needed = np.interp(sound.seconds, _SECONDS, _EVIDENCE_NEEDED)
        speech = np.zeros(len(odds), bool)
        for stretch in stretches:
            speech[stretch] = np.maximum(odds[stretch], 0).sum() >= needed
        near = widened(speech, _NEAR_STEPS)
        for stretch in stretches:
            speech[stretch] = near[stretch].any() and odds[stretch].max() > 0
        return widened(np.repeat(speech, FRAMES_PER_STEP)[:frames], self.margin_frames)


def log_odds(activations: Floats) -> Floats:
    *hidden, last = _layers()
    for layer in hidden:
        activations = np.maximum(activations @ layer[:-1] + layer[-1], 0)
    return (activations @ last[:-1] + last[-1])[:, 0]


@cache
def _layers() -> list[Floats]:
    """The last row of each is its bias."""
    with np.load(WEIGHTS) as layers:
        return list(layers.values())
