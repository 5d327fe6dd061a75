"""A small network that tells speech from silence, noise, tones and music. `tools/` holds its training."""

from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import Field, NonNegativeInt

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.speech.features import RATE, STEP, detector_features
from phonolid.audio.speech.protocol import Detector, DetectorSettings
from phonolid.core.kernels import kernel
from phonolid.core.network import Layer, activations
from phonolid.core.records import Floats, Mask

WEIGHTS = Path(__file__).with_suffix(".npz")
FRAMES_PER_STEP = FRAMES_PER_SECOND * STEP // RATE


class LearnedDetectorSettings(DetectorSettings):
    """The settings of speech detection by the network that comes with the package."""

    kind: Literal["learned"] = "learned"
    margin_frames: NonNegativeInt = Field(default=10, description="Frames kept on both sides of speech.")

    def prepare(self) -> LearnedDetector:
        return _shipped_detector(self.margin_frames)


class LearnedDetector(Detector):
    """Finds speech from a network's log odds for each step of 40 ms, which are averaged over `smoothing_steps`.

    A stretch lasts while they stay above `lowest_log_odds`. It is speech if its positive log odds sum to the evidence
    that is needed in a sound of that length, or if it lies within `near_steps` of a stretch that is.
    `evidence_needed` has pairs of seconds and evidence, between which it is interpolated.
    """

    kind: Literal["learned"] = "learned"
    layers: tuple[Layer, ...]
    smoothing_steps: int
    lowest_log_odds: float
    evidence_needed: tuple[tuple[float, float], ...]
    near_steps: int
    margin_frames: int

    def detect(self, sound: Sound) -> Mask:
        samples = sound.at(RATE)
        frames = len(samples) * FRAMES_PER_SECOND // RATE
        if frames < FRAMES_PER_STEP * self.smoothing_steps:
            return np.zeros(frames, bool)
        outputs = activations(self.layers, detector_features(samples))[-1]
        log_odds = _smoothed(outputs[:, 0], self.smoothing_steps)
        lengths, evidence = zip(*self.evidence_needed, strict=True)
        needed = float(np.interp(sound.seconds, lengths, evidence))
        return _speech_frames(log_odds, self.lowest_log_odds, needed, self.near_steps, frames, self.margin_frames)


def default_detector() -> LearnedDetector:
    """The detector for whatever has no `speech` setting."""
    return LearnedDetectorSettings().prepare()


def read_layers(weights: Path) -> tuple[Layer, ...]:
    """A network from an archive of matrices, in each of which the last row is the biases."""
    with np.load(weights) as matrices:
        return tuple(Layer(weights=matrix[:-1], biases=matrix[-1]) for matrix in matrices.values())


@cache
def _shipped_detector(margin_frames: int) -> LearnedDetector:
    return LearnedDetector(
        layers=read_layers(WEIGHTS),
        smoothing_steps=5,
        lowest_log_odds=-1.5,
        # Short audio needs less, since it has less room for a false alarm.
        evidence_needed=((1, 8), (2, 18), (5, 32)),
        near_steps=15,
        margin_frames=margin_frames,
    )


@kernel
def _smoothed(values: Floats, steps: int) -> Floats:
    """The moving average over `steps` values, with zeros beyond the ends."""
    means, reach = np.zeros(len(values)), steps // 2
    for step in range(len(means)):
        for nearby in values[max(0, step - reach) : step + reach + 1]:
            means[step] += nearby / steps
    return means


@kernel
def _speech_frames(log_odds: Floats, lowest: float, needed: float, near_steps: int, frames: int, margin: int) -> Mask:
    """A flag for every 10 ms, from each step's log odds, by the rule that `LearnedDetector` describes."""
    # The empty stretch gives numba the type of the list.
    stretches, first, evidence = [(0, 0, 0.0)], 0, 0.0
    for step in range(len(log_odds) + 1):
        if step < len(log_odds) and log_odds[step] > lowest:
            evidence += max(log_odds[step], 0.0)
        else:
            if evidence > 0:
                stretches.append((first, step, evidence))
            first, evidence = step + 1, 0.0
    near, speech = np.zeros(len(log_odds), np.bool_), np.zeros(frames, np.bool_)
    for first, end, evidence in stretches:
        if evidence >= needed:
            near[max(0, first - near_steps) : end + near_steps] = True
    for first, end, _ in stretches:
        if FRAMES_PER_STEP * first < frames and near[first:end].any():
            speech[max(0, FRAMES_PER_STEP * first - margin) : FRAMES_PER_STEP * end + margin] = True
    return speech
