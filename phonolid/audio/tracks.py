"""A track: samples that can be read from their start. Arrays are one kind, and decoded files the other."""

from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from phonolid.core.records import Floats
from phonolid.errors import AudioError

MOST_CHANNELS = 64
BLOCK_SAMPLES = 1 << 16


class Track(Protocol):
    """Audio of one sample rate in Hz and one number of channels."""

    rate: int
    channels: int

    def blocks(self) -> Iterator[Floats]:
        """Float32 `[sample, channel]`, with full scale at 1. Each call starts from the beginning."""

    def warnings(self) -> list[str]:
        """What was found wrong in all that has been read so far."""


class Samples:
    """A track in an array of floats or integer PCM: `(samples,)`, `(samples, channels)` or `(channels, samples)`."""

    def __init__(self, samples: ArrayLike, rate: int, channels_last: bool = False) -> None:
        try:
            given, self.rate = np.asarray(samples), int(rate)
        except (TypeError, ValueError, OverflowError, RuntimeError) as error:
            raise AudioError(f"Expected an array of samples and a rate in Hz: {error}") from None
        array = given[:, None] if given.ndim == 1 else given
        if given.ndim == 2 and 0 < len(given) < given.shape[1] and not channels_last:
            array = given.T
        if array.ndim != 2 or not 0 < array.shape[1] <= MOST_CHANNELS or array.dtype.kind not in "fiu":
            raise AudioError(
                f"Expected numbers shaped (samples,), (samples, channels) or (channels, samples), with at most "
                f"{MOST_CHANNELS} channels, not {given.dtype} {given.shape}"
            )
        self._array, self.channels, self._bits = array, int(array.shape[1]), _bits_in_use(array)

    def blocks(self) -> Iterator[Floats]:
        for first in range(0, len(self._array), BLOCK_SAMPLES):
            yield as_floats(self._array[first : first + BLOCK_SAMPLES], self._bits)

    def warnings(self) -> list[str]:
        return []


def regrouped(blocks: Iterable[Floats], length: int) -> Iterator[Floats]:
    """The same samples in blocks of one length, but for the last."""
    waiting, held = [], 0
    for block in blocks:
        waiting.append(block)
        held += len(block)
        if held >= length:
            *whole, rest = np.split(np.concatenate(waiting), range(length, held + 1, length))
            waiting, held = [rest], len(rest)
            yield from whole
    if held:
        yield np.concatenate(waiting)


def as_floats(samples: NDArray[Any], bits: int) -> Floats:
    """Float32 samples. Integers are PCM of so many bits, centred on half of their range if they are unsigned."""
    floats = samples.astype(np.float32, copy=False)
    if samples.dtype.kind != "f":
        floats *= 2.0 ** (1 - bits)
    if samples.dtype.kind == "u":
        floats -= 1
    return floats


def _bits_in_use(array: NDArray[Any]) -> int:
    """The bits of each sample.

    A list or a wide array often holds narrower PCM, which at the type's own scale would be silence.
    """
    if array.dtype.kind == "f" or array.itemsize <= 2 or not array.size:
        return 8 * array.itemsize
    sign_bits = 1 if array.dtype.kind == "i" else 0
    needed = max(int(array.max()), -1 - int(array.min())).bit_length() + sign_bits
    return next(bits for bits in (16, 24, 32, 64) if bits >= needed)
