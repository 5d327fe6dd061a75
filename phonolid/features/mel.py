"""Mel filter banks `[bin, band]`, for frames of 25 ms. They are worked out in float32, as Kaldi's are."""

import math
from functools import cache

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats

# Slaney's scale is linear up to 1 kHz, which is 15 mels, and logarithmic above.
_HZ_PER_MEL, _KNEE_HZ, _KNEE_MEL = np.float32(200) / 3, 1000, 15
_LOG_STEP = math.log(6.4) / 27
# A frame lasts 25 ms.
_FRAME_LENGTHS_A_SECOND = 40


@cache
def kaldi_mel_filters(rate: int, bands: int, low_hz: float) -> Floats:
    """Kaldi's filters: triangles on the mel axis, over frames padded to a power of two."""
    size = 1 << (rate // _FRAME_LENGTHS_A_SECOND - 1).bit_length()
    lowest, highest = _kaldi_mels(np.array([low_hz, rate / 2], np.float32))
    edges = lowest + np.arange(bands + 2, dtype=np.float32) * ((highest - lowest) / (bands + 1))
    filters = _triangles(_kaldi_mels(_bin_frequencies(rate, size)), edges)
    filters[-1] = 0
    return filters


@cache
def slaney_mel_filters(rate: int, bands: int) -> Floats:
    """Whisper's and librosa's filters: triangles of one area on the frequency axis, over frames with no padding."""
    highest = _KNEE_MEL + np.float32(1 / _LOG_STEP) * np.float32(math.log(rate / 2 / _KNEE_HZ))
    mels = np.arange(bands + 2, dtype=np.float32) * (highest / (bands + 1))
    above_knee = np.exp((mels - _KNEE_MEL) * np.float32(_LOG_STEP), dtype=np.float64).astype(np.float32)
    edges = np.where(mels <= _KNEE_MEL, _HZ_PER_MEL * mels, _KNEE_HZ * above_knee)
    size = rate // _FRAME_LENGTHS_A_SECOND
    return _triangles(_bin_frequencies(rate, size), edges) * (2 / (edges[2:] - edges[:-2]))


def _bin_frequencies(rate: int, size: int) -> Floats:
    return np.float32(rate) / size * np.arange(size // 2 + 1, dtype=np.float32)


def _triangles(positions: Floats, edges: Floats) -> Floats:
    left, centre, right = edges[:-2], edges[1:-1], edges[2:]
    rising, falling = (positions[:, None] - left) / (centre - left), (right - positions[:, None]) / (right - centre)
    return np.maximum(np.minimum(rising, falling), 0)


def _kaldi_mels(hertz: Floats) -> Floats:
    return 1127 * _c_library_log(1 + hertz / 700)


@kernel
def _c_library_log(values: Floats) -> Floats:
    """The logarithm as the C library, and so Kaldi, works it out.

    NumPy's own float32 logarithm differs from it in the last bit, and from one processor to another.
    """
    return np.log(values)
