"""How much of one channel is an echo of another: its sound again, perhaps weaker, later and filtered."""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from phonolid.audio.spectra import power_spectra
from phonolid.core.records import Floats, Mask

RATE = 8000
# In samples: 20 ms.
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
# In a room the first arrival need not be the strongest. It is the first peak with this share of the highest.
_FIRST_ARRIVAL_SHARE = 0.7
# Gains come from this share of the steps that lie within 30 dB of the source's loudest, however little it says.
_LOUD_SHARE, _SPEECH_RANGE, _LEAST_LOUD_STEPS, _GAIN_QUANTILE = 0.25, 1000, 10, 0.3
# A room goes on ringing. The power falls by this factor in a step, which is 60 dB in 0.8 s.
_DECAY, _DECAY_STEPS = 0.7, 20
# Sound is the channel's own where this share of its power lies so many times above the echo and the noise.
_UNEXPLAINED_SHARE, _UNEXPLAINED_FACTOR = 0.3, 6.0
_NOISE_PERCENTILE = 10
# Steady noise seldom rises above so many times its floor.
_NOISE_SWING = 2.0
# What is so far below the strongest band of the noise is drowned by it, or is that band's own spill.
_FAINTEST_BAND = 0.01
# An echo is audible where, in some band, it has this share of the noise's power.
_AUDIBLE_SHARE = 0.5
# A voice of its own is unexplained in this share of some second. A knock or a hiss is briefer.
_VOICE_SHARE = 0.7


def band_powers(samples: Floats) -> Floats:
    """The powers `[step, band]` of samples at RATE. A step's window is centred on it."""
    margin = (len(_WINDOW) - STEP) // 2
    padded = np.pad(samples, (margin, margin + -len(samples) % STEP))
    power = power_spectra(padded, STEP, _WINDOW, len(_WINDOW))[:, : _BAND_EDGES[-1]]
    return np.add.reduceat(power, _BAND_EDGES[:-1], axis=1) + np.float32(1e-12)


def noise_floor(powers: Floats) -> Floats:
    """The mean spectrum of the quietest steps."""
    levels = powers.sum(axis=1)
    return powers[levels <= np.percentile(levels, _NOISE_PERCENTILE)].mean(axis=0)


class LongSpectra(NamedTuple):
    """The phases and magnitudes `[block, bin]` of a channel, in blocks that are longer than any delay."""

    phases: NDArray[np.complex64]
    magnitudes: Floats

    @classmethod
    def of(cls, samples: Floats) -> Self:
        """The spectra of samples at RATE."""
        from scipy.fft import rfft

        padded = np.pad(samples, (0, -len(samples) % len(_TAPER)))
        # Channels end together, and that edge would pass for an echo.
        ending = padded[: len(samples)][-len(_WINDOW) // 2 :]
        ending *= _WINDOW[len(_WINDOW) - len(ending) :]
        spectra = rfft(padded.reshape(-1, len(_TAPER)) * _TAPER)
        magnitudes = np.abs(spectra) + np.float32(1e-12)
        return cls(spectra * (1 / magnitudes), magnitudes)


def echo_delay(source: LongSpectra, target: LongSpectra, longest_lead: int = _LONGEST_LEAD) -> int | None:
    """The delay in samples with which the target echoes the source, by GCC-PHAT, or None if it does not."""
    from scipy.fft import irfft

    # An echo shows best where the target is much the weaker, and so has no speech of its own.
    weights = np.clip(source.magnitudes / target.magnitudes, 1, _MOST_WEIGHT)
    delays = np.arange(-longest_lead, _LONGEST_DELAY)
    correlations = np.abs(irfft((source.phases.conj() * target.phases * weights).sum(axis=0)))[delays]
    if correlations.max() <= _LEAST_PEAK * np.median(correlations):
        return None
    return int(delays[np.argmax(correlations >= _FIRST_ARRIVAL_SHARE * correlations.max())])


class Echo(NamedTuple):
    """The echo of a source channel in a target channel, with a value for each step of the target.

    `audible` is where the echo stands above the noise, and `unexplained` where the target has more than both.
    `source_powers` and `target_powers` are summed over the bands.
    `noise_level` is the standard deviation of white noise as loud as the target's own.
    """

    audible: Mask
    unexplained: Mask
    source_powers: Floats
    target_powers: Floats
    noise_level: float

    @classmethod
    def of(cls, source: Floats, target: Floats, delay: int) -> Self:
        """The echo between two channels at RATE, given its delay in samples."""
        lag, lead = max(0, delay), max(0, -delay)
        delayed = np.pad(source, (lag, lead))[lead:][: len(source)]
        sent, received = band_powers(delayed), band_powers(target)
        noise, ringing = noise_floor(received), _ringing(sent)
        # Where a band's echo is mostly under the noise, its gain is known only to lie between these two.
        echo = _gains(sent, np.maximum(received - _NOISE_SWING * noise, 0)) * ringing
        most_echo = _gains(sent, received) * ringing
        excess = np.maximum(received - _UNEXPLAINED_FACTOR * (most_echo + noise), 0).sum(axis=1)
        audible = (echo / np.maximum(noise, _FAINTEST_BAND * noise.max())).max(axis=1) > _AUDIBLE_SHARE
        noise_level = float(np.sqrt(np.median(noise) / _BINS_A_BAND / (_WINDOW @ _WINDOW)))
        target_powers = received.sum(axis=1)
        return cls(audible, excess > _UNEXPLAINED_SHARE * target_powers, sent.sum(axis=1), target_powers, noise_level)

    def explained_share(self) -> float:
        """The share of the target's power that lies in steps which the echo explains."""
        return float(self.target_powers[self.audible & ~self.unexplained].sum() / self.target_powers.sum())

    def target_has_own_voice(self) -> bool:
        """Whether the target has sound that the echo does not explain for most of some second."""
        steps_a_second = RATE // STEP
        return bool(np.convolve(self.unexplained, np.ones(steps_a_second)).max() >= _VOICE_SHARE * steps_a_second)


def _gains(sent: Floats, received: Floats) -> Floats:
    """The echo's power gain in each band, from the source's loudest steps.

    The target's own speech only adds, so a low quantile is taken.
    """
    levels = sent.sum(axis=1)
    speech_level = max(levels.max() / _SPEECH_RANGE, _UNEXPLAINED_FACTOR * noise_floor(sent).sum())
    speech_steps = np.count_nonzero(levels > speech_level)
    loudest = np.argsort(-sent, axis=0)[: max(_LEAST_LOUD_STEPS, int(_LOUD_SHARE * speech_steps))]
    ratios = np.take_along_axis(received / sent, loudest, axis=0)
    gains = np.pad(np.quantile(ratios, _GAIN_QUANTILE, axis=0), 1)
    # A few harmonics can all fall into a room's notches, so no band is taken to be much weaker than its neighbours.
    return np.maximum(gains[1:-1], np.maximum(gains[:-2], gains[2:]) / 2)


def _ringing(powers: Floats) -> Floats:
    """The powers `[step, band]` as a room prolongs them. They also spread one step back."""
    prolonged = powers.copy()
    prolonged[:-1] = np.maximum(prolonged[:-1], _DECAY * powers[1:])
    for lag in range(1, _DECAY_STEPS):
        prolonged[lag:] = np.maximum(prolonged[lag:], _DECAY ** (lag - 1) * powers[:-lag])
    return prolonged
