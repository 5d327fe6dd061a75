"""Samples from files of any format, and from arrays. Faults of files are raised as OSError or ValueError."""

import io
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import soundfile
from numpy.typing import ArrayLike

from phonolid.errors import PhonolidError
from phonolid.records import Floats

_MOST_CHANNELS = 64
_UNKNOWN_LENGTH = 2**62
# Not playlists and the like, which would make FFmpeg open other files and addresses.
_CONTAINERS = "aac,ac3,amr,ape,asf,avi,caf,eac3,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,wav,wv"


class Samples:
    """An array with a row for each moment and a column for each channel. Integers are full-scale PCM."""

    def __init__(self, samples: ArrayLike, rate: int) -> None:
        array = np.asarray(samples)
        self._array = array[:, None] if array.ndim == 1 else array
        if self._array.ndim != 2 or not 0 < self._array.shape[1] <= _MOST_CHANNELS or array.dtype.kind not in "fiu":
            raise PhonolidError(
                f"Expected numbers shaped (samples,) or (samples, channels), not {array.dtype} {array.shape}"
            )
        self.rate, self.length, self.channels = int(rate), len(array), int(self._array.shape[1])

    def read(self, first: int, last: int) -> Floats:
        block = self._array[first:last]
        if block.dtype.kind == "f":
            return block.astype(np.float32, copy=False)
        return block.astype(np.float32) / 2 ** (8 * block.itemsize - 1) - (block.dtype.kind == "u")

    def close(self) -> None:
        """There is nothing to release."""


class _Libsndfile:
    def __init__(self, file: soundfile.SoundFile) -> None:
        self._file, self.close, self._position = file, file.close, 0
        self.rate, self.length, self.channels = int(file.samplerate), int(file.frames), int(file.channels)

    def read(self, first: int, last: int) -> Floats:
        try:
            if first != self._position:
                self._file.seek(first)
            # A read that fails leaves the position unknown.
            self._position = -1
            samples = self._file.read(last - first, "float32", always_2d=True)
            self._position = first + len(samples)
            return samples
        except soundfile.LibsndfileError as error:
            raise ValueError(error.error_string) from None


class _Container:
    """The first sound track of an M4A, a video and the like. It is decoded in order, since seeks are inexact."""

    def __init__(self, path: Path) -> None:
        self._path = path
        with self._open() as container:
            if not container.streams.audio or container.streams.audio[0].codec_context is None:
                raise ValueError("it has no sound track that can be decoded")
            stream = container.streams.audio[0]
            self.rate, self.channels, self._layout = int(stream.rate), int(stream.channels), stream.layout
            ticks = sum(packet.duration or 0 for packet in container.demux(stream))
            self.length = round(ticks * stream.time_base * self.rate)
        self._rewind()
        if not self.length:
            self.length = sum(map(len, self._blocks))
            self._rewind()

    @contextmanager
    def _open(self) -> Iterator[Any]:
        import av

        options = {"format_whitelist": _CONTAINERS, "protocol_whitelist": "file"}
        try:
            with av.open(f"file:{self._path}", container_options=options, metadata_errors="ignore") as container:
                yield container
        except av.FFmpegError:
            raise ValueError("its format is not known, or it is damaged") from None

    def _decode(self) -> Iterator[Floats]:
        import av

        converter = av.AudioResampler("flt", self._layout, self.rate)
        with self._open() as container:
            for frame in itertools.chain(container.decode(audio=0), [None]):
                for part in converter.resample(frame):
                    yield np.asarray(part.to_ndarray(), np.float32).reshape(-1, self.channels)

    def _rewind(self) -> None:
        self._blocks, self._position = self._decode(), 0
        self._rest: Floats = np.zeros((0, self.channels), np.float32)

    def read(self, first: int, last: int) -> Floats:
        if first < self._position:
            self._rewind()
        parts = []
        for block in itertools.chain([self._rest], self._blocks):
            taken, self._rest = block[: last - self._position], block[last - self._position :]
            if self._position + len(taken) > first:
                parts.append(taken[max(0, first - self._position) :])
            self._position += len(taken)
            if self._position >= last:
                break
        return np.concatenate([self._rest[:0], *parts])

    def close(self) -> None:
        self._blocks = iter(())


def open_file(path: Path) -> Samples | _Libsndfile | _Container:
    with path.open("rb", buffering=0) as file:
        header = file.read(1024)
    if not header:
        return Samples(np.zeros(0), 16000)
    if header.startswith(b"NIST_1A") and b"embedded-shorten" in header:
        return _Libsndfile(soundfile.SoundFile(io.BytesIO(_unshortened(path))))
    with suppress(soundfile.LibsndfileError):
        opened = soundfile.SoundFile(os.fsencode(path.absolute()))
        # A FLAC or Ogg file that was written as a stream does not state its length.
        if opened.frames < _UNKNOWN_LENGTH:
            return _Libsndfile(opened)
        opened.close()
    return _Container(path)


def _unshortened(path: Path) -> bytes:
    import desphere

    try:
        return desphere.transcode_bytes(path.read_bytes())
    except desphere.DesphereError as error:
        raise ValueError(str(error)) from None
