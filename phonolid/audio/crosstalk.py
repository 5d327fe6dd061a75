"""Crosstalk removal: taking out of each side of a two-channel call what leaked into it from the other."""

from collections.abc import Iterable, Iterator

import numpy as np

from phonolid.audio import echo
from phonolid.audio.sound import Sound
from phonolid.audio.speech.energy import runs, widened
from phonolid.audio.tracks import regrouped
from phonolid.core.records import Floats, Mask

_WINDOW_SECONDS = 60
# Each window is judged with the end of the one before, where its first echoes began.
_CONTEXT_SECONDS = 5
# A leak 20 dB down may measure 17 in our bands. What is nearer is a second microphone, unless it has a voice too.
_MOST_LEAK_DB, _MOST_LEAK_DB_BESIDE_A_VOICE = -17, -8
# In steps of 20 ms. The weak sounds around a channel's own speech are kept with it.
_SHORTEST_SPEECH_REACH, _SPEECH_MARGIN, _LEAK_MARGIN = 1, 6, 5
_FADE_SECONDS = 0.01
_LEAST_UNEQUAL_STEPS, _UNEQUAL_POWER = 10, 5


def without_crosstalk(blocks: Iterable[Floats], rate: int) -> Iterator[Floats]:
    """The same `[sample, 2]` blocks, with line noise wherever a side holds nothing but the other's leak.

    Windows are counted from the start of the recording, so a stretch is the same whoever asks for it.
    """
    context: Floats = np.zeros((0, 2), np.float32)
    for window in regrouped(blocks, _WINDOW_SECONDS * rate):
        call = np.concatenate([context, window])
        replace_any_leaks(call, rate)
        yield call[len(context) :]
        context = window[-_CONTEXT_SECONDS * rate :]


def _step_powers(samples: Floats, rate: int) -> Floats:
    step = rate * echo.STEP // echo.RATE
    steps = np.ascontiguousarray(samples[: len(samples) // step * step]).reshape(-1, step)
    return np.einsum("ij,ij->i", steps, steps) / step


def _sides_differ(call: Floats, rate: int) -> bool:
    """Whether one side is ever much the louder. In ordinary stereo neither is, which spares the search."""
    powers = [_step_powers(side, rate) for side in call.T]
    weaker, stronger = np.minimum(*powers), np.maximum(*powers)
    return int(np.sum((stronger > _UNEQUAL_POWER * weaker) & (weaker > 0))) >= _LEAST_UNEQUAL_STEPS


def replace_any_leaks(call: Floats, rate: int) -> None:
    """Replace each side's leak from the other with line noise, in place."""
    if not _sides_differ(call, rate):
        return
    sides = [Sound(side.copy(), rate).at(echo.RATE) for side in call.T]
    spectra = [echo.LongSpectra.of(side) for side in sides]
    for source, target in ((0, 1), (1, 0)):
        delay = echo.echo_delay(spectra[source], spectra[target])
        if delay is None:
            continue
        leak = echo.Echo.of(sides[source], sides[target], delay)
        random = np.random.default_rng(target)
        for first, end in runs(_leaked_steps(leak)):
            stretch = call[first * echo.STEP * rate // echo.RATE : end * echo.STEP * rate // echo.RATE, target]
            # Line noise, and not zeros, whose spectrum would be an outlier among the frames at the edges of speech.
            noise = leak.noise_level * (rate / echo.RATE) ** 0.5 * random.standard_normal(len(stretch), np.float32)
            _fade_into(stretch, noise, round(_FADE_SECONDS * rate))


def _fade_into(stretch: Floats, filler: Floats, fade: int) -> None:
    """Replace the stretch in place, and softly at its ends, so that a hum on the line leaves no clicks."""
    rising = np.minimum(np.arange(len(stretch), dtype=np.float32) / fade, 1)
    stretch += np.minimum(rising, rising[::-1]) * (filler - stretch)


def _leaked_steps(leak: echo.Echo) -> Mask:
    """The steps in which the target holds the leak alone. There are none if it is too loud to be a leak."""
    sustained = widened(~widened(~leak.unexplained, _SHORTEST_SPEECH_REACH), _SHORTEST_SPEECH_REACH)
    leaked = widened(leak.audible, _LEAK_MARGIN) & ~widened(sustained, _SPEECH_MARGIN)
    most_db = _MOST_LEAK_DB_BESIDE_A_VOICE if leak.target_has_own_voice() else _MOST_LEAK_DB
    is_faint = leak.target_powers[leaked].sum() <= 10 ** (most_db / 10) * leak.source_powers[leaked].sum()
    return leaked & is_faint
