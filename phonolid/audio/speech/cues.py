"""What tells speech from music, tones and noise: how its spectrum is shaped, and how that shape moves.

Each cue depends on about a second of audio, and not on its level.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from phonolid.records import Floats

RATE = 8000
# Cues are given every 40 ms, from spectra every 20 ms.
STEP = 320

_HOP, _LENGTH = 160, 512
_CONTEXT = 30
_FLOOR = 1e-5
_BAND_EDGES = np.unique(np.rint(45 * (np.geomspace(1.11, 6.3, 17) - 1)).astype(int))
_HARMONIC_BINS = slice(6, 134)
_WINDOW = np.hanning(_LENGTH).astype(np.float32)


def speech_cues(samples: Floats) -> Floats:
    """Means and spreads of the frames' features: before, at and after each step. Beyond the ends is silence."""
    steps = -(-len(samples) // STEP)
    before = _CONTEXT * _HOP + (_LENGTH - STEP) // 2
    padded = np.pad(samples - samples.mean(), (before, before + STEP + _HOP))
    loudness, features = _frame_features(padded)
    centres = _CONTEXT + 2 * np.arange(steps)
    # Weighting by loudness keeps the noise in pauses from masking the speech around them.
    weights = (loudness + 0.02)[:, None]
    sums = np.cumsum(np.hstack([weights, weights * features, weights * features**2]), axis=0, dtype=np.float64)
    cues = [loudness[centres[:, None] + np.arange(-12, 13, 2)]]
    for first, last in ((-_CONTEXT, 0), (-4, 3), (-1, _CONTEXT - 1)):
        totals = sums[centres + last] - sums[centres + first]
        means, squares = np.split(totals[:, 1:] / totals[:, :1], 2, axis=1)
        cues += [totals[:, :1] / (last - first), means, np.sqrt(np.maximum(squares - means**2, 0))]
    return np.hstack(cues, dtype=np.float32)


def _frame_features(samples: Floats) -> tuple[Floats, Floats]:
    spectra = np.fft.rfft(sliding_window_view(samples, _LENGTH)[::_HOP] * _WINDOW)
    power = spectra.real**2 + spectra.imag**2
    bands = np.add.reduceat(power, _BAND_EDGES, axis=1)[:, :-1]
    energy = bands.sum(axis=1)
    peak = sliding_window_view(np.pad(energy, _CONTEXT), 2 * _CONTEXT + 1).max(axis=1)[:, None] + np.float32(1e-12)
    level = np.log(energy[:, None] / peak + _FLOOR)
    envelope = np.log(bands / peak + _FLOOR / 10)
    shape = envelope - envelope.mean(axis=1, keepdims=True)

    # Partials hold still in music and tones, glide in speech, and are absent from noise.
    fine = np.log(power[:, _HARMONIC_BINS] + _FLOOR * energy[:, None] + np.float32(1e-20))
    fine = 2 * fine[:, 3:-3] - fine[:, :-6] - fine[:, 6:]
    contrast = np.sqrt(np.einsum("tb,tb->t", fine, fine))[:, None]
    fine /= contrast + np.float32(1e-3)
    steadiness = [(fine * np.roll(fine, lag, axis=0)).reshape(len(fine), 2, -1).sum(axis=2) for lag in (1, 2, 4, 8, 16)]
    rise = (np.roll(envelope, -1, axis=0) - np.roll(envelope, 1, axis=0)).reshape(len(bands), 4, -1).mean(axis=2)
    change = [np.abs(shape - np.roll(shape, lag, axis=0)).mean(axis=1, keepdims=True) for lag in (1, 3, 8)]
    loudness = (1 - level[:, 0] / np.float32(np.log(_FLOOR))) ** 2
    return loudness, np.hstack([level, shape, contrast, *steadiness, rise, np.abs(rise), *change])
