"""Reading stretches of a recording, one channel at a time."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import numpy as np
import soundfile

from phonolid.audio.sound import Sound
from phonolid.errors import PhonolidError
from phonolid.records import Floats

# No more than this is held in memory at once, however long the recording.
PIECE_SECONDS = 300.0

_SILENT_POWER_RATIO = 1e-4
_COPY_CORRELATION = 0.8


def pieces(start: float, end: float) -> list[tuple[float, float]]:
    edges = [start, *np.arange(start + PIECE_SECONDS, end, PIECE_SECONDS).tolist(), end]
    return list(itertools.pairwise(edges))


class Recording:
    """An open audio file. Reading within the last stretch read decodes nothing again."""

    def __init__(self, path: Path) -> None:
        self.path = path
        if not path.is_file():
            raise PhonolidError(f"{path}: no such file")
        with self._decoding():
            self._file = soundfile.SoundFile(path)
        self.rate: int = self._file.samplerate
        self.channels: int = self._file.channels
        self.seconds: float = self._file.frames / self.rate
        self.is_kaldi_wav = (self._file.format, self._file.subtype, self.channels) == ("WAV", "PCM_16", 1)
        self._held = range(0)
        self._samples = np.zeros((0, self.channels), np.float32)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._file.close()

    def sound(self, channel: int, start: float, end: float) -> Sound:
        return Sound(self._read(start, end)[:, channel], self.rate)

    def distinct_channels(self, start: float, end: float) -> list[int]:
        if self.channels == 1:
            return [0]
        return distinct_channels(self._read(*piece) for piece in pieces(start, end))

    def _read(self, start: float, end: float) -> Floats:
        first, last = round(start * self.rate), round(end * self.rate)
        if first < self._held.start or last > self._held.stop:
            with self._decoding():
                if first != self._file.tell():
                    self._file.seek(first)
                self._samples = self._file.read(last - first, "float32", always_2d=True)
            self._held = range(first, last)
            if not np.isfinite(self._samples).all():
                raise PhonolidError(f"{self.path}: some samples are NaN or infinite")
        return self._samples[first - self._held.start : last - self._held.start]

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        try:
            yield
        except soundfile.LibsndfileError as error:
            raise PhonolidError(f"{self.path}: cannot be read as audio: {error.error_string}") from None


def distinct_channels(blocks: Iterable[Floats]) -> list[int]:
    """The channels that are neither silent nor a copy, scaled or inverted, of an earlier one."""
    centred = (block - block.mean(axis=0) if len(block) else block for block in blocks)
    products: Floats = np.array([block.T @ block for block in centred], np.float64).sum(axis=0)
    power = products.diagonal()
    kept: list[int] = []
    for channel in np.flatnonzero(power > _SILENT_POWER_RATIO * power.max()):
        if all(products[channel, k] ** 2 < _COPY_CORRELATION**2 * power[channel] * power[k] for k in kept):
            kept.append(int(channel))
    return kept or [0]
