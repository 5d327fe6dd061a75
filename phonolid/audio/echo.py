"""How much of one channel is an echo of another: its sound again, perhaps weaker, later and filtered."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phonolid.audio.spectra import power_spectra
from phonolid.core.records import Floats, Mask

RATE = 8000
STEP = 160

_WINDOW = np.hanning(256).astype(np.float32)
# Bands of 250 Hz from 125 Hz up, as bins of the spectrum.
_BINS_A_BAND = 8
_BAND_EDGES = np.arange(4, 125, _BINS_A_BAND)
_TAPER = np.hanning(1 << 14).astype(np.float32) ** 0.25
_MOST_WEIGHT = 10
_LONGEST_DELAY, _LONGEST_LEAD = RATE, RATE // 200
# Times the correlation's median. Unrelated voices reach about 7, and the gains of a false echo come out near 0.
_LEAST_PEAK = 10.0
# Gains come from this share of the steps that lie within 30 dB of the source's loudest, however little it says.
_LOUD_SHARE, _SPEECH_RANGE, _LEAST_LOUD_STEPS, _GAIN_QUANTILE = 0.25, 1000, 10, 0.3
# A room goes on ringing. The power falls by this factor in a step, which is 60 dB in 0.8 s.
_DECAY, _DECAY_STEPS = 0.7, 20
# Sound is the channel's own where this share of its power lies so many times above the echo and the noise.
_OWN_SHARE, _OWN_FACTOR = 0.3, 6.0
_NOISE_PERCENTILE = 10
# Steady noise seldom rises above so many times its floor.
_NOISE_SWING = 2.0
# What is so far below the strongest band of the noise is drowned by it, or is that band's own spill.
_FAINTEST_BAND = 0.01
# A voice of its own is unexplained in this share of some second. A knock or a hiss is briefer.
_OWN_VOICE_SHARE = 0.7


def band_powers(samples: Floats) -> Floats:
    """`[step, band]` of samples at RATE. A step's window is centred on it."""
    margin = (len(_WINDOW) - STEP) // 2
    padded = np.pad(samples, (margin, margin + -len(samples) % STEP))
    power = power_spectra(padded, STEP, _WINDOW, len(_WINDOW))[:, : _BAND_EDGES[-1]]
    return np.add.reduceat(power, _BAND_EDGES[:-1], axis=1) + np.float32(1e-12)


def noise_floor(powers: Floats) -> Floats:
    """The mean spectrum of the quietest steps."""
    levels = powers.sum(axis=1)
    return powers[levels <= np.percentile(levels, _NOISE_PERCENTILE)].mean(axis=0)


class LongSpectra(NamedTuple):
    """`[block, bin]`, of blocks that are longer than any delay."""

    phases: NDArray[np.complex64]
    magnitudes: Floats

    @classmethod
    def of(cls, samples: Floats) -> Self:
        from scipy.fft import rfft

        padded = np.pad(samples, (0, -len(samples) % len(_TAPER)))
        # Channels end together, and that edge would pass for an echo.
        ending = padded[: len(samples)][-len(_WINDOW) // 2 :]
        ending *= _WINDOW[len(_WINDOW) - len(ending) :]
        spectra = rfft(padded.reshape(-1, len(_TAPER)) * _TAPER)
        magnitudes = np.abs(spectra) + np.float32(1e-12)
        return cls(spectra * (1 / magnitudes), magnitudes)


def echo_delay(source: LongSpectra, target: LongSpectra, longest_lead: int = _LONGEST_LEAD) -> int | None:
    """The samples by which the target echoes the source, by GCC-PHAT, or None if it does not."""
    from scipy.fft import irfft

    # An echo shows best where the target is much the weaker, and so has no speech of its own.
    weights = np.clip(source.magnitudes / target.magnitudes, 1, _MOST_WEIGHT)
    delays = np.arange(-longest_lead, _LONGEST_DELAY)
    heights = np.abs(irfft((source.phases.conj() * target.phases * weights).sum(axis=0)))[delays]
    if heights.max() <= _LEAST_PEAK * np.median(heights):
        return None
    # In a room the first arrival need not be the strongest.
    return int(delays[np.argmax(heights >= 0.7 * heights.max())])


class Echo(NamedTuple):
    """Flags for each step of the target. `source_powers` and `target_powers` are summed over the bands.

    `noise_level` is the standard deviation of white noise as loud as the target's own.
    """

    audible: Mask
    unexplained: Mask
    source_powers: Floats
    target_powers: Floats
    noise_level: float

    @classmethod
    def of(cls, source: Floats, target: Floats, delay: int) -> Self:
        """`audible` is where the echo stands above the noise, and `unexplained` where the target has more than both."""
        delayed = np.pad(source, (max(0, delay), max(0, -delay)))[max(0, -delay) :][: len(source)]
        sent, heard = band_powers(delayed), band_powers(target)
        noise, ringing = noise_floor(heard), _ringing(sent)
        # Where a band's echo is mostly under the noise, its gain is known only to lie between these two.
        echo = _gains(sent, np.maximum(heard - _NOISE_SWING * noise, 0)) * ringing
        most_echo = _gains(sent, heard) * ringing
        excess = np.maximum(heard - _OWN_FACTOR * (most_echo + noise), 0).sum(axis=1)
        audible = (echo / np.maximum(noise, _FAINTEST_BAND * noise.max())).max(axis=1) > 0.5
        noise_level = float(np.sqrt(np.median(noise) / _BINS_A_BAND / (_WINDOW @ _WINDOW)))
        return cls(audible, excess > _OWN_SHARE * heard.sum(axis=1), sent.sum(axis=1), heard.sum(axis=1), noise_level)

    def explained_share(self) -> float:
        """Of the target's power."""
        return float(self.target_powers[self.audible & ~self.unexplained].sum() / self.target_powers.sum())

    def target_has_own_voice(self) -> bool:
        second = RATE // STEP
        return bool(np.convolve(self.unexplained, np.ones(second)).max() >= _OWN_VOICE_SHARE * second)


def _gains(sent: Floats, heard: Floats) -> Floats:
    """Of each band, from the source's loudest steps. The target's own speech only adds, so a low quantile is taken."""
    levels = sent.sum(axis=1)
    speaking = np.count_nonzero(levels > max(levels.max() / _SPEECH_RANGE, _OWN_FACTOR * noise_floor(sent).sum()))
    loudest = np.argsort(-sent, axis=0)[: max(_LEAST_LOUD_STEPS, int(_LOUD_SHARE * speaking))]
    gains = np.pad(np.quantile(np.take_along_axis(heard / sent, loudest, axis=0), _GAIN_QUANTILE, axis=0), 1)
    # A few harmonics can all fall into a room's notches, so no band is taken to be much weaker than its neighbours.
    return np.maximum(gains[1:-1], np.maximum(gains[:-2], gains[2:]) / 2)


def _ringing(powers: Floats) -> Floats:
    rung = powers.copy()
    rung[:-1] = np.maximum(rung[:-1], _DECAY * powers[1:])
    for later in range(1, _DECAY_STEPS):
        rung[later:] = np.maximum(rung[later:], _DECAY ** (later - 1) * powers[:-later])
    return rung
