"""Reading stretches of a recording, one channel at a time."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import numpy as np

from phonolid.audio.decoders import Samples, open_file
from phonolid.audio.sound import Origin, Sound
from phonolid.audio.speech import LearnedDetector
from phonolid.errors import PhonolidError
from phonolid.records import Floats

# No more than this is held in memory at once, however long the recording.
PIECE_SECONDS = 300.0

_LOWEST_RATE, _HIGHEST_RATE = 2000, 768_000
_SILENT_POWER_RATIO = 1e-6
_COPY_CORRELATION = 0.8


def pieces(start: float, end: float) -> list[tuple[float, float]]:
    edges = [start, *np.arange(start + PIECE_SECONDS, end, PIECE_SECONDS).tolist(), end]
    return list(itertools.pairwise(edges))


class Recording:
    """Open audio. Reading within the last stretch read decodes nothing again."""

    def __init__(self, source: Path | Samples) -> None:
        self.path = source if isinstance(source, Path) else None
        self.name = str(self.path or "the samples")
        with self._decoding():
            self.decoder = open_file(source) if isinstance(source, Path) else source
        self.rate, self.channels = self.decoder.rate, self.decoder.channels
        if not _LOWEST_RATE <= self.rate <= _HIGHEST_RATE:
            raise PhonolidError(
                f"{self.name}: {self.rate} Hz is not a sample rate from {_LOWEST_RATE} to {_HIGHEST_RATE}"
            )
        self.seconds = self.decoder.length / self.rate
        self._held = range(0)
        self._samples: Floats = np.zeros((0, self.channels), np.float32)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.decoder.close()

    def sound(self, channel: int, start: float, end: float) -> Sound:
        origin = Origin(self.path, channel, self.channels, start, end, self.seconds) if self.path else None
        return Sound(self._read(start, end)[:, channel], self.rate, origin)

    def choose_channels(self, wanted: int | None, start: float, end: float) -> list[int]:
        """The one asked for, or else each that has speech of its own. There is always at least one."""
        if wanted is not None and wanted >= self.channels:
            raise PhonolidError(f"{self.name} has no channel {wanted}: it has {self.channels}, counted from 0")
        if wanted is not None or self.channels == 1:
            return [wanted or 0]
        distinct = _distinct_channels(self._read(*piece) for piece in pieces(start, end))
        if len(distinct) == 1:
            return distinct
        spoken = [
            channel
            for channel in distinct
            if any(self.sound(channel, *piece).speech(LearnedDetector()).any() for piece in pieces(start, end))
        ]
        return spoken or distinct[:1]

    def _read(self, start: float, end: float) -> Floats:
        first, last = round(start * self.rate), round(end * self.rate)
        if first < self._held.start or last > self._held.stop:
            with self._decoding():
                self._samples = self.decoder.read(first, last)
            self._held = range(first, last)
            if not np.isfinite(self._samples).all():
                raise PhonolidError(f"{self.name}: some samples are NaN or infinite")
        return self._samples[first - self._held.start : last - self._held.start]

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise PhonolidError(f"{self.name}: no such file") from None
        except (OSError, ValueError) as error:
            raise PhonolidError(f"{self.name}: cannot be read as audio: {getattr(error, 'strerror', error)}") from None


def _distinct_channels(blocks: Iterable[Floats]) -> list[int]:
    """The channels that are neither silent nor a copy, scaled or inverted, of an earlier one."""
    by_channel = (np.ascontiguousarray(block.T) for block in blocks)
    centred = (block - block.mean(axis=1, keepdims=True) if block.size else block for block in by_channel)
    products: Floats = np.array([block @ block.T for block in centred], np.float64).sum(axis=0)
    power = products.diagonal()
    kept: list[int] = []
    for channel in np.flatnonzero(power > _SILENT_POWER_RATIO * power.max()):
        if all(products[channel, k] ** 2 < _COPY_CORRELATION**2 * power[channel] * power[k] for k in kept):
            kept.append(int(channel))
    return kept or [0]
