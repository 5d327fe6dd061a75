"""Short-time spectra."""

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Floats

# Few enough for their spectra to stay in the cache.
_BLOCK_FRAMES = 256


def power_spectra(samples: Floats, step: int, window: Floats, size: int, offsets: Floats | None = None) -> Floats:
    """Power spectra `[frame, bin]`, of frames `step` samples apart that lie wholly within the samples.

    Each frame has its offset subtracted, and is then windowed and padded to the FFT's `size`.
    """
    from scipy.fft import rfft

    power = np.empty(((len(samples) - len(window)) // step + 1, size // 2 + 1), np.float32)
    offsets = np.zeros(len(power), np.float32) if offsets is None else offsets
    for first in range(0, len(power), _BLOCK_FRAMES):
        block = slice(first, first + _BLOCK_FRAMES)
        _write_power(rfft(_windowed(samples[first * step :], step, window, size, offsets[block])), power[block])
    return power


@kernel
def _windowed(samples: Floats, step: int, window: Floats, size: int, offsets: Floats) -> Floats:
    frames = np.zeros((len(offsets), size), np.float32)
    for t in range(len(frames)):
        frame, offset = samples[t * step :], offsets[t]
        for i in range(len(window)):
            frames[t, i] = (frame[i] - offset) * window[i]
    return frames


@kernel
def _write_power(spectra: Floats, power: Floats) -> None:
    for t in range(len(power)):
        for i in range(power.shape[1]):
            power[t, i] = spectra[t, i].real * spectra[t, i].real + spectra[t, i].imag * spectra[t, i].imag
