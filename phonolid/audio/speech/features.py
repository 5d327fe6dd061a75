"""What tells speech from music, tones and noise: how its spectrum is shaped, and how that shape moves.

Each cue depends on about a second of audio, and not on its level. Beyond the ends is silence.
"""

import numpy as np

from phonolid.audio.spectra import power_spectra
from phonolid.core.kernels import kernel
from phonolid.core.records import Floats

RATE = 8000
# Cues are given every 40 ms, from spectra every 20 ms.
STEP = 320

_HOP, _LENGTH = 160, 512
_CONTEXT = 30
# Of the frames before the first step, so many reach into the audio.
_OVERLAPPING = 2
_FLOOR = np.float32(1e-5)
_BAND_EDGES = np.unique(np.rint(45 * (np.geomspace(1.11, 6.3, 17) - 1)).astype(int))
_BANDS, _LOWEST_HARMONIC, _HARMONICS = 16, 6, 128
_STEADINESS_LAGS, _CHANGE_LAGS = (1, 2, 4, 8, 16), (1, 3, 8)
# The columns of a frame's features. The first is its level.
_SHAPE, _CONTRAST, _STEADINESS, _RISE, _RISE_SIZE, _CHANGE, _FEATURES = 1, 17, 18, 28, 32, 36, 39
_SPANS = ((-_CONTEXT, 0), (-4, 3), (-1, _CONTEXT - 1))
_LOUDNESSES = 13
_WINDOW = np.hanning(_LENGTH).astype(np.float32)


def detector_features(samples: Floats) -> Floats:
    """The loudness around each step, then the means and spreads of the frames' features before, at and after it."""
    steps = -(-len(samples) // STEP)
    before = _OVERLAPPING * _HOP + (_LENGTH - STEP) // 2
    padded = np.zeros(before + len(samples) + _LENGTH, np.float32)
    np.subtract(samples, samples.sum() / len(samples), out=padded[before:-_LENGTH])
    logs = _energies(power_spectra(padded, _HOP, _WINDOW, _LENGTH), 2 * (_CONTEXT + steps) + 1)
    return _summaries(_features(np.log(logs, out=logs)), steps)


@kernel
def _energies(power: Floats, frames: int) -> Floats:
    """For each frame: its energy and that of its bands, both against the peak nearby, and then its harmonic bins."""
    table = np.zeros((frames, 1 + _BANDS + _HARMONICS), np.float32)
    energies = np.zeros(frames + 2 * _CONTEXT, np.float32)
    for number, spectrum in enumerate(power):
        t = number + _CONTEXT - _OVERLAPPING
        for band in range(_BANDS):
            summed = np.float32(0)
            for i in range(_BAND_EDGES[band], _BAND_EDGES[band + 1]):
                summed += spectrum[np.uintp(i)]
            table[t, 1 + band] = summed
            energies[t + _CONTEXT] += summed
        table[t, 0] = energies[t + _CONTEXT]
        for i in range(_HARMONICS):
            table[t, 1 + _BANDS + i] = spectrum[_LOWEST_HARMONIC + i]
    for t in range(frames):
        peak, energy = np.float32(0), table[t, 0]
        for nearby in energies[t : t + 2 * _CONTEXT + 1]:
            peak = nearby if nearby > peak else peak
        gain = np.float32(1) / (peak + np.float32(1e-12))
        table[t, 0] = energy * gain + _FLOOR
        for band in range(_BANDS):
            table[t, 1 + band] = table[t, 1 + band] * gain + _FLOOR / np.float32(10)
        for i in range(_HARMONICS):
            table[t, 1 + _BANDS + i] += _FLOOR * energy + np.float32(1e-20)
    return table


@kernel
def _features(logs: Floats) -> Floats:
    frames, half = len(logs), (_HARMONICS - 6) // 2
    # Partials hold still in music and tones, glide in speech, and are absent from noise.
    partials, features = np.zeros((32, 2, 64), np.float32), np.zeros((frames, _FEATURES), np.float32)
    for t in range(frames):
        features[t, 0], mean = logs[t, 0], np.float32(0)
        for band in range(_BANDS):
            mean += logs[t, 1 + band] / np.float32(_BANDS)
        for band in range(_BANDS):
            features[t, _SHAPE + band] = logs[t, 1 + band] - mean
        now, squares = t % 32, np.float32(0)
        for side in range(2):
            bins = logs[t, 1 + _BANDS + side * half :]
            for i in range(half):
                partials[now, side, i] = (bins[i + 3] - bins[i]) + (bins[i + 3] - bins[i + 6])
            for i in range(64):
                squares += partials[now, side, i] * partials[now, side, i]
        features[t, _CONTRAST] = np.sqrt(squares)
        for k, lag in enumerate(_STEADINESS_LAGS):
            then = max(t - lag, 0)
            lengths = (features[t, _CONTRAST] + np.float32(1e-3)) * (features[then, _CONTRAST] + np.float32(1e-3))
            for side in range(2):
                likeness = np.float32(0)
                for i in range(64):
                    likeness += partials[now, side, i] * partials[then % 32, side, i]
                features[t, _STEADINESS + 2 * k + side] = likeness / lengths
        later, earlier = min(t + 1, frames - 1), max(t - 1, 0)
        for quarter in range(4):
            rise = np.float32(0)
            for band in range(1 + 4 * quarter, 5 + 4 * quarter):
                rise += (logs[later, band] - logs[earlier, band]) / np.float32(4)
            features[t, _RISE + quarter], features[t, _RISE_SIZE + quarter] = rise, abs(rise)
        for k, lag in enumerate(_CHANGE_LAGS):
            then, change = max(t - lag, 0), np.float32(0)
            for band in range(_BANDS):
                change += abs(features[t, _SHAPE + band] - features[then, _SHAPE + band])
            features[t, _CHANGE + k] = change / _BANDS
    return features


@kernel
def _summaries(features: Floats, steps: int) -> Floats:
    loudness, sums = np.empty(len(features), np.float32), np.zeros((len(features), 3, _FEATURES))
    for t in range(len(features)):
        loudness[t] = (1 - features[t, 0] / np.log(_FLOOR)) ** 2
        # Weighting by loudness keeps the noise in pauses from masking the speech around them.
        weight, last = loudness[t] + 0.02, max(t - 1, 0)
        sums[t, 0, 0] = sums[last, 0, 0] + weight
        for i in range(_FEATURES):
            sums[t, 1, i] = sums[last, 1, i] + weight * features[t, i]
            sums[t, 2, i] = sums[last, 2, i] + weight * features[t, i] * features[t, i]
    cues = np.empty((steps, _LOUDNESSES + len(_SPANS) * (1 + 2 * _FEATURES)), np.float32)
    for step in range(steps):
        centre = _CONTEXT + 2 * step
        for k in range(_LOUDNESSES):
            cues[step, k] = loudness[centre + 2 * k + 1 - _LOUDNESSES]
        for k, (first, last) in enumerate(_SPANS):
            before, after = sums[centre + first], sums[centre + last]
            own, weight = cues[step, _LOUDNESSES + k * (1 + 2 * _FEATURES) :], after[0, 0] - before[0, 0]
            own[0], share = weight / (last - first), 1 / weight
            for i in range(_FEATURES):
                mean = (after[1, i] - before[1, i]) * share
                variance = np.float32((after[2, i] - before[2, i]) * share - mean * mean)
                own[1 + i], own[1 + _FEATURES + i] = mean, np.sqrt(max(variance, np.float32(0)))
    return cues
