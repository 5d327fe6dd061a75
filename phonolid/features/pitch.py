"""Pitch flux, and the typical pitch of a voice. Both come from the autocorrelation of each frame."""

from typing import Literal

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.core.records import Floats, Ints, Mask
from phonolid.features.frame_format import FrameFormat
from phonolid.features.protocol import FrameSettings, FrameSource

_RATE, _WINDOW, _FFT = 8000, 320, 512
# The periods of voices from 400 down to 60 Hz, in samples.
_SHORTEST_PERIOD, _LONGEST_PERIOD = 20, 134
_REACH = 5
# Above this lie formants, whose ringing would hide the period.
_CUTOFF_HZ = 1000
_LEAST_VOICED_CORRELATION = 0.4
# Gives the flux of speech a spread near 1, as other frames have.
_GAIN = 100


class PitchFluxSettings(FrameSettings):
    """The settings of pitch flux, which has none but the speech detector."""

    kind: Literal["pitch"] = "pitch"

    def prepare(self) -> PitchFlux:
        return PitchFlux()


class PitchFlux(FrameSource):
    """How the pitch moves from each 10 ms to the next, with no decision on its value."""

    kind: Literal["pitch"] = "pitch"

    @property
    def frame_format(self) -> FrameFormat:
        return FrameFormat(width=2 * _REACH + 1, rate=FRAMES_PER_SECOND)

    def frames(self, sound: Sound, speech: Mask) -> Floats:
        """The pitch flux `[frame, shift]` of the speech.

        Column k is how well a frame's autocorrelation matches the next one's, moved by k - 5 samples.
        So a falling pitch peaks right of the middle, a rising one left of it, and noise nowhere.
        """
        speech_frames = np.flatnonzero(speech)
        if not len(speech_frames):
            return self.frame_format.no_frames()
        needed = np.union1d(speech_frames, speech_frames + 1)
        curves, rows = _autocorrelations(sound, needed), np.searchsorted(needed, speech_frames)
        current = curves[rows, _SHORTEST_PERIOD:_LONGEST_PERIOD]
        current -= current.mean(axis=1, keepdims=True)
        following = curves[rows + 1, _SHORTEST_PERIOD - _REACH : _LONGEST_PERIOD + _REACH]
        moved = sliding_window_view(following, current.shape[1], axis=1)
        return np.einsum("tl,tkl->tk", current, moved) * np.float32(_GAIN / current.shape[1])


def voiced_pitches(sound: Sound, speech: Mask) -> Floats:
    """The pitch in Hz of each frame of speech that is clearly periodic. Single values may be an octave out."""
    curves = _autocorrelations(sound, np.flatnonzero(speech))[:, _SHORTEST_PERIOD:_LONGEST_PERIOD]
    voiced = curves.max(axis=1) > _LEAST_VOICED_CORRELATION
    return _RATE / (_SHORTEST_PERIOD + curves.argmax(axis=1)[voiced])


def _autocorrelations(sound: Sound, frames: Ints) -> Floats:
    """`[frame, lag]`, with 1 at lag 0. Magnitudes stand for powers, so that no one harmonic rules."""
    from scipy import fft

    step = _RATE // FRAMES_PER_SECOND
    samples = np.pad(sound.at(_RATE), ((_WINDOW - step) // 2, 2 * _WINDOW))
    windows = sliding_window_view(samples, _WINDOW)[frames * step]
    windows = (windows - windows.mean(axis=1, keepdims=True)) * np.hamming(_WINDOW).astype(np.float32)
    taper = 1 / (1 + (fft.rfftfreq(_FFT, 1 / _RATE) / _CUTOFF_HZ) ** 8)
    curves = fft.irfft(np.abs(fft.rfft(windows, _FFT)) * taper.astype(np.float32))[:, : _LONGEST_PERIOD + _REACH]
    return curves / np.maximum(curves[:, :1], 1e-12)
