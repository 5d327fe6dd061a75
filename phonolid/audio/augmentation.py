"""Changes of speed, channel and noise, which multiply scarce training audio."""

from typing import Literal

import numpy as np

from phonolid.audio.sound import Sound
from phonolid.core.records import Floats

Augmentation = Literal["slower", "slow", "fast", "faster", "telephone", "noise"]

_SPEEDS = {"slower": 0.84, "slow": 0.92, "fast": 1.08, "faster": 1.16}
_TELEPHONE_RATE, _WIDEBAND_RATE = 8000, 16000
_MU = 255


def augment(sound: Sound, effect: Augmentation, random: np.random.Generator) -> Sound:
    if effect == "telephone":
        changed = telephone(sound)
    elif effect == "noise":
        # Noise above the band of speech is never heard, so at a higher rate the copy would be cleaner.
        rate = min(sound.rate, _WIDEBAND_RATE)
        changed = add_noise(Sound(sound.at(rate), rate), random.uniform(8, 25), random)
    else:
        changed = Sound(sound.samples, round(sound.rate * _SPEEDS[effect]))
    return Sound(changed.samples, changed.rate, sound.origin)


def add_noise(sound: Sound, snr_db: float, random: np.random.Generator) -> Sound:
    """Add noise of a colour between white and brown."""
    slope = random.uniform(0, 1)
    white = random.standard_normal(len(sound.samples))
    frequencies = _frequencies(white, sound.rate)
    noise = _filter(white, (1 + frequencies / 100) ** -slope)
    gain = sound.samples.std() / noise.std() * 10 ** (-snr_db / 20)
    return Sound((sound.samples + gain * noise).astype(np.float32), sound.rate)


def telephone(sound: Sound) -> Sound:
    """300 to 3,400 Hz at 8 kHz, in 8-bit mu-law."""
    samples = sound.at(_TELEPHONE_RATE)
    frequencies = _frequencies(samples, _TELEPHONE_RATE) + 1
    samples = _filter(samples, ((1 + (300 / frequencies) ** 8) * (1 + (frequencies / 3400) ** 32)) ** -0.5)
    samples *= 0.7 / max(np.abs(samples).max(), 1e-9)
    codes = np.rint(127 * np.log1p(_MU * np.abs(samples)) / np.log1p(_MU)) / 127
    return Sound((np.sign(samples) * np.expm1(codes * np.log1p(_MU)) / _MU).astype(np.float32), _TELEPHONE_RATE)


def _frequencies(samples: Floats, rate: int) -> Floats:
    return np.fft.rfftfreq(1 << len(samples).bit_length(), 1 / rate).astype(np.float32)


def _filter(samples: Floats, gains: Floats) -> Floats:
    from scipy.fft import irfft, rfft

    return irfft(rfft(samples.astype(np.float32), 2 * len(gains) - 2) * gains)[: len(samples)]
