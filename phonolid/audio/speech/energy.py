"""Speech detection by energy alone, as in the papers."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from pydantic import Field, NonNegativeInt, PositiveFloat

from phonolid.audio.sound import Sound
from phonolid.audio.speech.protocol import Detector, DetectorSettings
from phonolid.core.records import Floats, Mask

_RATE, _STEP, _LENGTH = 8000, 80, 200
_SILENCE_DB = -120.0
_LEAST_CONTRAST_DB = 3.0
_FLOOR_PERCENTILE, _PEAK_PERCENTILE = 5, 98
# A loud run is only a click unless some frame in it has so many loud ones on each side.
_CLICK_REACH = 2


class EnergyDetectorSettings(DetectorSettings):
    """The settings of speech detection by energy."""

    kind: Literal["energy"] = "energy"
    threshold: float = Field(default=0.15, ge=0, lt=1, description="From the noise floor (0) to the peaks (1), in dB.")
    range_db: PositiveFloat = Field(default=45.0, description="Frames further below the peaks are never speech.")
    margin_frames: NonNegativeInt = Field(default=15, description="Frames kept on both sides of speech.")

    def prepare(self) -> EnergyDetector:
        return EnergyDetector(threshold=self.threshold, range_db=self.range_db, margin_frames=self.margin_frames)


class EnergyDetector(Detector):
    """Finds the frames that stand out from the segment's own noise floor, so that its level does not matter."""

    kind: Literal["energy"] = "energy"
    threshold: float
    range_db: float
    margin_frames: int

    def detect(self, sound: Sound) -> Mask:
        """A flag for each 25 ms frame, every 10 ms."""
        levels = _levels(sound.at(_RATE))
        audible = levels > _SILENCE_DB
        if not audible.any():
            return audible
        floor, peak = np.percentile(levels, _FLOOR_PERCENTILE), np.percentile(levels[audible], _PEAK_PERCENTILE)
        if peak - floor < _LEAST_CONTRAST_DB:
            return np.zeros_like(audible)
        loud = levels > max(floor + self.threshold * (peak - floor), peak - self.range_db)
        sustained = widened(~widened(~loud, _CLICK_REACH), _CLICK_REACH)
        return widened(sustained, self.margin_frames) & audible


def _levels(samples: Floats) -> Floats:
    """The level of each frame in dB."""
    if len(samples) < _LENGTH:
        return np.zeros(0)
    # Differencing keeps hum and rumble from passing for speech.
    frames = sliding_window_view(np.diff(samples, prepend=samples[0]), _LENGTH)[::_STEP]
    return 10 * np.log10(np.einsum("ij,ij->i", frames, frames) / _LENGTH + 1e-14)


def widened(flags: Mask, frames: int) -> Mask:
    """The flags, with each run of set ones longer by `frames` at both ends."""
    wider = np.zeros(len(flags), bool)
    for first, end in runs(flags):
        wider[max(0, first - frames) : end + frames] = True
    return wider


def runs(flags: Mask) -> list[list[int]]:
    """The start and end of each run of set flags."""
    framed = np.zeros(len(flags) + 2, bool)
    framed[1:-1] = flags
    return (framed[1:] != framed[:-1]).nonzero()[0].reshape(-1, 2).tolist()
