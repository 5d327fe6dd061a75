"""Kaldi's MFCCs with their first and second differences, on the speech of a segment."""

from functools import cache
from typing import Literal

import numpy as np
from pydantic import Field

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.spectra import power_spectra
from phonolid.core.kernels import kernel
from phonolid.core.records import Floats, Mask
from phonolid.features.frame_format import FrameFormat
from phonolid.features.mel import kaldi_mel_filters
from phonolid.features.protocol import FrameSettings, FrameSource

CEPSTRA, MEL_BANDS = 13, 23
LIFTER = 1 + 11 * np.sin(np.pi * np.arange(CEPSTRA) / 22)

_FULL_SCALE, _EMPHASIS, _FLOOR = 32768, np.float32(0.97), np.finfo(np.float32).eps
# The DCT, with the lifter folded in.
_COSINES = np.cos(np.pi * np.outer(np.arange(MEL_BANDS) + 0.5, np.arange(CEPSTRA)) / MEL_BANDS)
_COSINES = (LIFTER * _COSINES / np.linalg.norm(_COSINES, axis=0)).astype(np.float32)


class MfccSettings(FrameSettings):
    """The settings of MFCC frames."""

    kind: Literal["mfcc"] = "mfcc"
    sample_rate: int = Field(default=8000, ge=4000, le=48000, multiple_of=200, description="In Hz.")
    low_hz: float = Field(default=120.0, ge=0, le=1000, description="Where the mel filters begin.")
    energy: bool = Field(default=True, description="Log energy stands for the first cepstrum: `--use-energy`.")
    normalise: Literal["mean-variance", "mean"] = Field(default="mean-variance", description="Over each segment.")

    @property
    def audio_rate(self) -> int:
        return self.sample_rate

    def prepare(self) -> Mfcc:
        return Mfcc(
            sample_rate=self.sample_rate,
            low_hz=self.low_hz,
            log_energy=self.energy,
            normalise_variance=self.normalise == "mean-variance",
        )


class Mfcc(FrameSource):
    """13 cepstra and their differences for each 10 ms, normalised over the speech of a segment."""

    kind: Literal["mfcc"] = "mfcc"
    sample_rate: int
    low_hz: float
    log_energy: bool
    normalise_variance: bool

    @property
    def frame_format(self) -> FrameFormat:
        return FrameFormat(width=3 * CEPSTRA, rate=FRAMES_PER_SECOND)

    def frames(self, sound: Sound, speech: Mask) -> Floats:
        if not speech.any():
            return self.frame_format.no_frames()
        return _normalised(self.all_frames(sound), speech, self.normalise_variance)

    def all_frames(self, sound: Sound) -> Floats:
        """`[frame, value]` for the whole sound, speech or not, and not normalised.

        They are what `compute-mfcc-feats --dither=0 | add-deltas` gives. Kaldi's bindings are ten times slower.
        """
        rate = self.sample_rate
        samples, step, window = sound.at(rate), rate // FRAMES_PER_SECOND, _window(rate)
        if len(samples) < len(window):
            return self.frame_format.no_frames()
        emphasised, offsets, energies = _emphasised(samples, step, len(window))
        filters = kaldi_mel_filters(rate, MEL_BANDS, self.low_hz)
        fft_size = 2 * len(filters) - 2
        bands = power_spectra(emphasised, step, window, fft_size, offsets) @ filters
        cepstra = np.log(np.maximum(bands, _FLOOR, out=bands), out=bands) @ _COSINES
        if self.log_energy:
            cepstra[:, 0] = np.log(energies)
        return _with_differences(cepstra)


@cache
def _window(rate: int) -> Floats:
    """Kaldi's Povey window of 25 ms, which also brings the samples to its 16-bit scale."""
    return (_FULL_SCALE * np.hanning(rate // 40) ** 0.85).astype(np.float32)


@kernel
def _emphasised(samples: Floats, step: int, length: int) -> tuple[Floats, Floats, Floats]:
    """The pre-emphasised samples, what that leaves of each frame's mean, and each frame's energy.

    As the window starts at 0, one pass of pre-emphasis serves all frames.
    """
    emphasised = np.zeros_like(samples)
    for i in range(len(samples) - 1):
        emphasised[i + 1] = samples[i + 1] - _EMPHASIS * samples[i]
    frames = (len(samples) - length) // step + 1
    offsets, energies = np.empty(frames, np.float32), np.empty(frames, np.float32)
    for t in range(frames):
        frame, summed, squares = samples[t * step :], np.float32(0), np.float32(0)
        for i in range(length):
            summed += frame[i]
        mean = summed / np.float32(length)
        for i in range(length):
            squares += (frame[i] - mean) * (frame[i] - mean)
        offsets[t], energies[t] = (1 - _EMPHASIS) * mean, max(squares * _FULL_SCALE**2, _FLOOR)
    return emphasised, offsets, energies


@kernel
def _with_differences(cepstra: Floats) -> Floats:
    """The cepstra, their deltas and their double deltas. Each is a regression over two frames on either side."""
    reach = 4
    rows = np.zeros((len(cepstra) + 2 * reach, 3 * CEPSTRA), np.float32)
    for t in range(len(rows)):
        for d in range(CEPSTRA):
            rows[t, d] = cepstra[min(max(t - reach, 0), len(cepstra) - 1), d]
    for first in (0, CEPSTRA):
        for t in range(len(rows) - 4):
            for d in range(first, first + CEPSTRA):
                near, far = rows[t + 3, d] - rows[t + 1, d], rows[t + 4, d] - rows[t, d]
                rows[t + 2, d + CEPSTRA] = np.float32(0.1) * near + np.float32(0.2) * far
    return rows[reach:-reach]


@kernel
def _normalised(frames: Floats, speech: Mask, unit_variance: bool) -> Floats:
    """The frames of speech at zero mean, and with `unit_variance` also at a variance of 1."""
    kept, width = np.flatnonzero(speech[: len(frames)]), frames.shape[1]
    sums, squares = np.zeros(width), np.zeros(width)
    for t in kept:
        for d in range(width):
            sums[d] += frames[t, d]
            squares[d] += np.float64(frames[t, d]) ** 2
    means, gains = sums / max(1, len(kept)), np.ones(width)
    if unit_variance:
        for d in range(width):
            gains[d] = max(squares[d] / max(1, len(kept)) - means[d] ** 2, 1e-8) ** -0.5
    result = np.empty((len(kept), width), np.float32)
    for row, t in enumerate(kept):
        for d in range(width):
            result[row, d] = (frames[t, d] - means[d]) * gains[d]
    return result
