"""Which channels of a recording have speech of their own."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from phonolid.audio import echo
from phonolid.audio.sound import Detects, Sound
from phonolid.core.records import Floats

WINDOW_SECONDS = 60.0

_SILENT_POWER_RATIO = 1e-6
# A channel that has been a copy is not kept for one window that differs, unless there were fewer than so many.
_COPIED_WINDOWS_OUTWEIGHED = 4
_DEEPEST_NOISE_DB = 70
_PEAK_PERCENTILE = 95
_LEAST_EXPLAINED_SHARE = 0.3


def channels_with_speech(windows: Iterable[Sequence[Sound]], detector: Detects, copies_stay_copies: bool) -> list[int]:
    """The channels that have speech and are no copy of a better one, or with no speech the first that has any sound.

    Each window has a sound for each channel. They are read only until every channel is accounted for, which with
    `copies_stay_copies` includes those that were once found to be copies.
    """
    kept: list[int] = []
    audible: set[int] = set()
    speech_windows, copied_windows = Counter[int](), Counter[int]()
    for sounds in windows:
        length = max(len(sound.at(echo.RATE)) for sound in sounds)
        samples = [np.pad(sound.at(echo.RATE), (0, length - len(sound.at(echo.RATE)))) for sound in sounds]
        ranked = _best_first(samples) if length else []
        audible.update(ranked)
        for channel in ranked:
            if channel in kept:
                continue
            if any(_is_copy(samples[channel], samples[other]) for other in kept):
                copied_windows[channel] += 1
            elif sounds[channel].speech(detector).any():
                speech_windows[channel] += 1
                if _COPIED_WINDOWS_OUTWEIGHED * speech_windows[channel] > copied_windows[channel]:
                    kept.append(channel)
        accounted_for = {*kept, *copied_windows} if copies_stay_copies else set(kept)
        if len(accounted_for) == len(sounds):
            break
    return sorted(kept) or [min(audible, default=0)]


def is_a_copy(sound: Sound, original: Sound) -> bool:
    """Whether one channel has nothing of its own beside another, over the same stretch."""
    return _is_copy(sound.at(echo.RATE), original.at(echo.RATE))


def _best_first(samples: Sequence[Floats]) -> list[int]:
    """The channels that are not silent, by their clarity. Of those within half a dB the first is best."""
    powers = np.array([channel.var() for channel in samples])
    audible = np.flatnonzero(powers > _SILENT_POWER_RATIO * powers.max()).tolist()
    clarity = {channel: _clarity(samples[channel]) for channel in audible}
    return sorted(clarity, key=lambda channel: int(2 * (max(clarity.values()) - clarity[channel])))


def _clarity(samples: Floats) -> float:
    """The mean over bands of the peaks' height in dB above the mean level, which noise, echo and muffling all lower."""
    levels = 10 * np.log10(echo.band_powers(samples))
    levels = np.maximum(levels, levels.max() - _DEEPEST_NOISE_DB)
    return float(np.mean(np.percentile(levels, _PEAK_PERCENTILE, axis=0) - levels.mean(axis=0)))


def _is_copy(samples: Floats, original: Floats) -> bool:
    if np.array_equal(samples, original):
        return True
    delay = echo.echo_delay(echo.LongSpectra.of(original), echo.LongSpectra.of(samples), longest_lead=echo.RATE)
    if delay is None:
        return False
    copy = echo.Echo.of(original, samples, delay)
    return copy.explained_share() > _LEAST_EXPLAINED_SHARE and not copy.target_has_own_voice()
