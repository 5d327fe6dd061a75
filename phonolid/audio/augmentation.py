"""Augmentation: changes of speed, channel, room and noise, which multiply scarce training audio."""

from typing import Literal

import numpy as np
from numpy.typing import NDArray

from phonolid.audio.codecs import LOSSY_CODECS, through_codec
from phonolid.audio.sound import Sound
from phonolid.core.records import Floats

Augmentation = Literal["slower", "slow", "fast", "faster", "telephone", "noise", "room", "codec", "mixed"]

_SPEEDS = {"slower": 0.84, "slow": 0.92, "fast": 1.08, "faster": 1.16}
# In the order in which they befall speech on its way.
_MIXTURES: tuple[tuple[Augmentation, ...], ...] = (
    ("room",), ("noise",), ("codec",), ("telephone",),
    ("room", "noise"), ("room", "codec"), ("room", "telephone"), ("noise", "codec"),
)  # fmt: skip
_TELEPHONE_RATE, _WIDEBAND_RATE = 8000, 16000
_SNR_RANGE_DB = (8, 25)
_TELEPHONE_LOW_HZ, _TELEPHONE_HIGH_HZ, _TELEPHONE_PEAK = 300, 3400, 0.7
_REVERBERATION_RANGE_SECONDS, _DIRECT_TO_REVERBERANT_RANGE_DB = (0.15, 0.9), (-5, 10)
_MICROPHONE_KNOTS, _MICROPHONE_SPREAD_DB = 8, 4
_MU, _LARGEST_CODE = 255, 127


def augment(sound: Sound, augmentation: Augmentation, random: np.random.Generator) -> Sound:
    """An augmented copy of the sound, with the same origin. It may have another sample rate."""
    if augmentation == "telephone":
        augmented = telephone(sound)
    elif augmentation == "noise":
        # Noise above the band of speech is never heard, so at a higher rate the copy would be cleaner.
        rate = min(sound.rate, _WIDEBAND_RATE)
        augmented = add_noise(Sound(sound.at(rate), rate), random.uniform(*_SNR_RANGE_DB), random)
    elif augmentation == "room":
        augmented = in_a_room(sound, random)
    elif augmentation == "codec":
        augmented = through_codec(sound, LOSSY_CODECS[random.integers(len(LOSSY_CODECS))])
    elif augmentation == "mixed":
        augmented = sound
        for step in _MIXTURES[random.integers(len(_MIXTURES))]:
            augmented = augment(augmented, step, random)
    else:
        augmented = Sound(sound.samples, round(sound.rate * _SPEEDS[augmentation]))
    return Sound(augmented.samples, augmented.rate, sound.origin)


def add_noise(sound: Sound, snr_db: float, random: np.random.Generator) -> Sound:
    """The sound with noise added, of a random colour between white and brown."""
    slope = random.uniform(0, 1)
    white = random.standard_normal(len(sound.samples))
    frequencies = _frequencies(white, sound.rate)
    noise = _filter(white, (1 + frequencies / 100) ** -slope)
    gain = sound.samples.std() / noise.std() * 10 ** (-snr_db / 20)
    return Sound((sound.samples + gain * noise).astype(np.float32), sound.rate)


def in_a_room(sound: Sound, random: np.random.Generator) -> Sound:
    """The sound as a microphone of a random colour hears it, in a room whose reverberation is decaying noise."""
    rate = min(sound.rate, _WIDEBAND_RATE)
    length = round(rate * random.uniform(*_REVERBERATION_RANGE_SECONDS))
    # The reverberation time is that of a fall by 60 dB.
    response = random.standard_normal(length) * np.geomspace(1, 1e-3, length)
    response *= 10 ** (-random.uniform(*_DIRECT_TO_REVERBERANT_RANGE_DB) / 20) / np.linalg.norm(response)
    response[0] = 1
    padded = np.pad(sound.at(rate), (0, length))
    frequencies = _frequencies(padded, rate)
    knots_db = random.normal(0, _MICROPHONE_SPREAD_DB, _MICROPHONE_KNOTS)
    colour_db = np.interp(np.sqrt(2 * frequencies / rate), np.linspace(0, 1, _MICROPHONE_KNOTS), knots_db)
    gains = np.fft.rfft(response, 2 * len(frequencies) - 2) * 10 ** (colour_db / 20)
    return Sound(_filter(padded, gains)[:-length].astype(np.float32), rate)


def telephone(sound: Sound) -> Sound:
    """The sound as a telephone line passes it: 300 to 3,400 Hz at 8 kHz, in 8-bit mu-law."""
    samples = sound.at(_TELEPHONE_RATE)
    frequencies = _frequencies(samples, _TELEPHONE_RATE) + 1
    # The power lost in Butterworth filters of orders 4 and 16.
    low_cut = 1 + (_TELEPHONE_LOW_HZ / frequencies) ** 8
    high_cut = 1 + (frequencies / _TELEPHONE_HIGH_HZ) ** 32
    samples = _filter(samples, (low_cut * high_cut) ** -0.5)
    samples *= _TELEPHONE_PEAK / max(np.abs(samples).max(), 1e-9)
    codes = np.rint(_LARGEST_CODE * np.log1p(_MU * np.abs(samples)) / np.log1p(_MU)) / _LARGEST_CODE
    return Sound((np.sign(samples) * np.expm1(codes * np.log1p(_MU)) / _MU).astype(np.float32), _TELEPHONE_RATE)


def _frequencies(samples: Floats, rate: int) -> Floats:
    """The frequency in Hz of each bin of an FFT of the samples, padded to a power of two."""
    return np.fft.rfftfreq(1 << len(samples).bit_length(), 1 / rate).astype(np.float32)


def _filter(samples: Floats, gains: NDArray[np.inexact]) -> Floats:
    from scipy.fft import irfft, rfft

    return irfft(rfft(samples.astype(np.float32), 2 * len(gains) - 2) * gains)[: len(samples)]
