"""The VAD features, which tell speech from music, tones and noise by the spectrum's shape and how that moves.

Each feature depends on about a second of audio, and not on its level. Beyond the ends is silence.
"""

import numpy as np

from phonolid.audio.spectra import power_spectra
from phonolid.core.kernels import kernel
from phonolid.core.records import Floats

RATE = 8000
# Features are given for each step of 40 ms, from the spectra of frames every 20 ms.
STEP = 320

_HOP, _LENGTH = 160, 512
_FRAMES_A_STEP = STEP // _HOP
_WINDOW = np.hanning(_LENGTH).astype(np.float32)
# In frames, on each side of a step.
_CONTEXT = 30
# Of the frames before the first step, so many reach into the audio.
_OVERLAPPING = 2
_FLOOR = np.float32(1e-5)

# Mel bands from about 80 to 3,700 Hz. Their edges are evenly spaced in log(1 + f / 700 Hz), and 700 Hz is 45 bins.
_BANDS, _MEL_BREAK_BINS = 16, 45
_WARPED_EDGES = np.geomspace(1.11, 6.3, _BANDS + 1)
_BAND_EDGES = np.unique(np.rint(_MEL_BREAK_BINS * (_WARPED_EDGES - 1)).astype(int))
# Rises in energy are averaged over groups of neighbouring bands.
_GROUPS = 4
_GROUP_BANDS = _BANDS // _GROUPS

# The bins in which harmonics are sought. A partial is a bin's height above those so far to each side of it.
_LOWEST_HARMONIC, _HARMONICS, _PARTIAL_REACH = 6, 128, 3
# The lower and the upper half of those bins are judged apart. Each is padded to whole vector lanes.
_HALF_BINS, _PADDED_HALF_BINS = (_HARMONICS - 2 * _PARTIAL_REACH) // 2, _HARMONICS // 2
# In frames. Partials are kept in a ring that is longer than any lag.
_STEADINESS_LAGS, _CHANGE_LAGS, _RING_FRAMES = (1, 2, 4, 8, 16), (1, 3, 8), 32

# The first column of each of a frame's features, and the number of columns.
_LEVEL = 0
_SHAPE = _LEVEL + 1  # Each band against the mean of the bands.
_CONTRAST = _SHAPE + _BANDS  # The norm of the partials.
_STEADINESS = _CONTRAST + 1  # Their correlation with earlier ones, for each lag and half.
_RISE = _STEADINESS + 2 * len(_STEADINESS_LAGS)  # From the frame before to the frame after, for each group.
_RISE_SIZE = _RISE + _GROUPS
_CHANGE = _RISE_SIZE + _GROUPS  # Of the shape, for each lag.
_FEATURES = _CHANGE + len(_CHANGE_LAGS)

# A step's features start with the loudness of every second frame around it.
_LOUDNESSES = 13
# The spans of frames before, at and after a step. Each gives its mean weight, then the features' means and spreads.
_SPANS = ((-_CONTEXT, 0), (-4, 3), (-1, _CONTEXT - 1))
_SPAN_COLUMNS = 1 + 2 * _FEATURES
_LEAST_WEIGHT = 0.02


def detector_features(samples: Floats) -> Floats:
    """The VAD features `[step, feature]` of samples at RATE.

    They are the loudness around each step, then the means and spreads of the frames' features before, at and after it.
    """
    steps = -(-len(samples) // STEP)
    before = _OVERLAPPING * _HOP + (_LENGTH - STEP) // 2
    padded = np.zeros(before + len(samples) + _LENGTH, np.float32)
    np.subtract(samples, samples.sum() / len(samples), out=padded[before:-_LENGTH])
    frames = _FRAMES_A_STEP * steps + 2 * _CONTEXT + 1
    energies = _energies(power_spectra(padded, _HOP, _WINDOW, _LENGTH), frames)
    return _step_features(_frame_features(np.log(energies, out=energies)), steps)


@kernel
def _energies(power: Floats, frames: int) -> Floats:
    """A row for each frame: its energy and its bands', both against the peak nearby, and then its harmonic bins."""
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
def _frame_features(logs: Floats) -> Floats:
    """`[frame, feature]`, from the logarithms of `_energies`."""
    frames = len(logs)
    # Partials hold still in music and tones, glide in speech, and are absent from noise.
    partials = np.zeros((_RING_FRAMES, 2, _PADDED_HALF_BINS), np.float32)
    features = np.zeros((frames, _FEATURES), np.float32)
    for t in range(frames):
        features[t, _LEVEL], mean = logs[t, 0], np.float32(0)
        for band in range(_BANDS):
            mean += logs[t, 1 + band] / np.float32(_BANDS)
        for band in range(_BANDS):
            features[t, _SHAPE + band] = logs[t, 1 + band] - mean
        now, squares = t % _RING_FRAMES, np.float32(0)
        for half in range(2):
            bins = logs[t, 1 + _BANDS + half * _HALF_BINS :]
            for i in range(_HALF_BINS):
                middle = bins[i + _PARTIAL_REACH]
                partials[now, half, i] = (middle - bins[i]) + (middle - bins[i + 2 * _PARTIAL_REACH])
            for i in range(_PADDED_HALF_BINS):
                squares += partials[now, half, i] * partials[now, half, i]
        features[t, _CONTRAST] = np.sqrt(squares)
        for k, lag in enumerate(_STEADINESS_LAGS):
            then = max(t - lag, 0)
            norms = (features[t, _CONTRAST] + np.float32(1e-3)) * (features[then, _CONTRAST] + np.float32(1e-3))
            for half in range(2):
                product = np.float32(0)
                for i in range(_PADDED_HALF_BINS):
                    product += partials[now, half, i] * partials[then % _RING_FRAMES, half, i]
                features[t, _STEADINESS + 2 * k + half] = product / norms
        later, earlier = min(t + 1, frames - 1), max(t - 1, 0)
        for group in range(_GROUPS):
            rise = np.float32(0)
            for band in range(1 + _GROUP_BANDS * group, 1 + _GROUP_BANDS + _GROUP_BANDS * group):
                rise += (logs[later, band] - logs[earlier, band]) / np.float32(_GROUP_BANDS)
            features[t, _RISE + group], features[t, _RISE_SIZE + group] = rise, abs(rise)
        for k, lag in enumerate(_CHANGE_LAGS):
            then, change = max(t - lag, 0), np.float32(0)
            for band in range(_BANDS):
                change += abs(features[t, _SHAPE + band] - features[then, _SHAPE + band])
            features[t, _CHANGE + k] = change / _BANDS
    return features


@kernel
def _step_features(features: Floats, steps: int) -> Floats:
    """`[step, feature]`: the loudnesses, and the weighted statistics of each of the spans."""
    loudness = np.empty(len(features), np.float32)
    # Running sums of the weights, of the weighted features, and of their squares.
    sums = np.zeros((len(features), 3, _FEATURES))
    for t in range(len(features)):
        loudness[t] = (1 - features[t, _LEVEL] / np.log(_FLOOR)) ** 2
        # Weighting by loudness keeps the noise in pauses from masking the speech around them.
        weight, last = loudness[t] + _LEAST_WEIGHT, max(t - 1, 0)
        sums[t, 0, 0] = sums[last, 0, 0] + weight
        for i in range(_FEATURES):
            sums[t, 1, i] = sums[last, 1, i] + weight * features[t, i]
            sums[t, 2, i] = sums[last, 2, i] + weight * features[t, i] * features[t, i]
    rows = np.empty((steps, _LOUDNESSES + len(_SPANS) * _SPAN_COLUMNS), np.float32)
    for step in range(steps):
        centre = _CONTEXT + _FRAMES_A_STEP * step
        for k in range(_LOUDNESSES):
            rows[step, k] = loudness[centre + 2 * k + 1 - _LOUDNESSES]
        for k, (first, last) in enumerate(_SPANS):
            before, after = sums[centre + first], sums[centre + last]
            span, weight = rows[step, _LOUDNESSES + k * _SPAN_COLUMNS :], after[0, 0] - before[0, 0]
            span[0], share = weight / (last - first), 1 / weight
            for i in range(_FEATURES):
                mean = (after[1, i] - before[1, i]) * share
                variance = np.float32((after[2, i] - before[2, i]) * share - mean * mean)
                span[1 + i], span[1 + _FEATURES + i] = mean, np.sqrt(max(variance, np.float32(0)))
    return rows
