"""Audio that arrives bit by bit: decoding its bytes at once, and dealing its samples into seconds."""

import itertools
from collections.abc import Iterator
from io import BufferedIOBase
from typing import Any

import av
import numpy as np
from numpy.typing import ArrayLike

from phonolid.audio.decoders import CONTAINER_OPTIONS, frame_samples
from phonolid.audio.headerless import RawFormat
from phonolid.audio.tracks import as_floats
from phonolid.core.records import Floats
from phonolid.errors import AudioError

MOST_CHANNELS = 8

# The bytes that can be decoded by themselves, for each channel. All others have their bits in their names.
_UNIT_BYTES = {"mulaw": 1, "alaw": 1, "g722": 1, "gsm": 33}
_READ_BYTES = 1 << 14


class RawDecoder:
    """Decodes headerless audio in pieces of any length, keeping what is left of a sample for the next."""

    def __init__(self, raw: RawFormat) -> None:
        self._unit = raw.channels * (_UNIT_BYTES.get(raw.name) or int(raw.name.strip("sufleb")) // 8)
        codec: Any = av.CodecContext.create(raw.name if raw.name in ("g722", "gsm") else f"pcm_{raw.name}", "r")
        codec.sample_rate, codec.layout = raw.rate, f"{raw.channels}c"
        self._codec = codec
        self._rest, self._nothing = b"", np.zeros((0, raw.channels), np.float32)

    def decode(self, data: bytes) -> Floats:
        """`[sample, channel]`."""
        data = self._rest + data
        whole = len(data) - len(data) % self._unit
        self._rest = data[whole:]
        frames = self._codec.decode(av.Packet(data[:whole])) if whole else ()
        return np.concatenate([self._nothing, *map(frame_samples, frames)])


def arriving_blocks(file: BufferedIOBase, raw: RawFormat | None, name: str) -> Iterator[tuple[Floats, int]]:
    """The blocks `[sample, channel]` of a pipe as soon as they can be decoded, each with its rate in Hz."""
    if raw:
        decoder = RawDecoder(raw)
        yield from ((decoder.decode(data), raw.rate) for data in iter(lambda: file.read1(_READ_BYTES), b""))
        return
    try:
        options = CONTAINER_OPTIONS | {"ignore_length": "1"}
        with av.open(_Impatient(file), "r", container_options=options, buffer_size=_READ_BYTES) as container:
            if not container.streams.audio:
                raise AudioError(f"{name}: it has no sound track")
            frames = container.decode(audio=0)
            for first in itertools.islice(frames, 1):
                converter = av.AudioResampler("fltp", first.layout, first.rate)
                for frame in itertools.chain([first], frames):
                    yield from ((frame_samples(each), first.rate) for each in converter.resample(frame))
    except (av.FFmpegError, ValueError) as error:
        raise AudioError(
            f"{name}: cannot be read as audio: {getattr(error, 'strerror', error)}. "
            "If it has no header, say what it holds, as in `--raw mulaw:8000`."
        ) from None


class _Impatient:
    """A file whose reads return what has come, and do not wait for all that was asked for."""

    def __init__(self, file: BufferedIOBase) -> None:
        self.read = file.read1


class Seconds:
    """Collects blocks of any size, and gives them out in whole seconds. The first block sets the channels."""

    def __init__(self, rate: int) -> None:
        self._rate, self._filled = rate, 0
        self._second: Floats | None = None

    def add(self, samples: ArrayLike) -> Iterator[Floats]:
        """The seconds `[sample, channel]` that a block completes."""
        block = _as_block(samples)
        if self._second is None and len(block):
            self._second = np.empty((self._rate, block.shape[1]), np.float32)
        while self._second is not None and len(block):
            if block.shape[1] != self._second.shape[1]:
                raise AudioError(f"A block has {block.shape[1]} channels, but the first had {self._second.shape[1]}.")
            taken, block = np.split(block, [self._rate - self._filled])
            self._second[self._filled :][: len(taken)] = taken
            self._filled = (self._filled + len(taken)) % self._rate
            if not self._filled:
                yield self._second.copy()

    @property
    def lacking(self) -> int:
        """The samples that the next second still needs."""
        return self._rate - self._filled

    def rest(self) -> Floats | None:
        """What there is of the next second, if any."""
        return self._second[: self._filled] if self._second is not None and self._filled else None


def _as_block(samples: ArrayLike) -> Floats:
    """`[sample, channel]` in floats. A block is too short to guess its axes or its bits from, so both are fixed."""
    try:
        given = np.asarray(samples)
    except (TypeError, ValueError) as error:
        raise AudioError(f"Expected an array of samples: {error}") from None
    array = given[:, None] if given.ndim == 1 else given
    if array.ndim != 2 or not 0 < array.shape[1] <= MOST_CHANNELS or array.dtype.kind not in "fiu":
        raise AudioError(
            f"Expected numbers shaped (samples,) or (samples, channels), with at most {MOST_CHANNELS} channels, "
            f"not {given.dtype} {given.shape}"
        )
    if not np.isfinite(array).all():
        raise AudioError("Some samples are NaN or infinite.")
    # Python's own integers become 64 bits wide, and are taken for 16-bit PCM.
    return as_floats(array, 16 if array.itemsize == 8 else 8 * array.itemsize)
