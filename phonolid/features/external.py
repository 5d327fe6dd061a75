"""Frames that another program made: its phone strings or state posteriors, in a file for each recording."""

import os
import struct
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Literal, Self

import numpy as np
from pydantic import Field

from phonolid.audio.recording import Recording
from phonolid.audio.sound import FRAMES_PER_SECOND, Origin, Sound
from phonolid.core.files import read_text
from phonolid.core.records import Floats, Ints, Mask
from phonolid.core.text import composed
from phonolid.core.topology import STATES
from phonolid.errors import PhonolidError
from phonolid.features.frame_format import FrameFormat
from phonolid.features.protocol import FrameSettings, FrameSource

_HTK_HEADER = struct.Struct(">iihh")
_HTK_UNITS_A_FRAME = 10_000_000 // FRAMES_PER_SECOND
_LEAST_LOG = -30.0
# What a string did not say. No acoustic scale in use brings it near to what it did.
_UNSAID = -1000.0
_MOST_FRAMES_APART = FRAMES_PER_SECOND // 2


Holds = Literal["phones", "posteriors", "log-posteriors", "softened"]


class ExternalSettings(FrameSettings):
    kind: Literal["external"] = "external"
    folder: str = Field(description="Holds a file for each recording, at the path that it has below `audio`.")
    audio: str | None = Field(default=None, description="The recordings' folder. Default: `folder` itself.")
    suffix: str = Field(pattern=r"^\.[\w.-]+$", description="Takes the place of the recording's, as `.lop` does.")
    holds: Holds = Field(description="`softened` is the square root of -2 log p, as the BUT recognisers write for HTK.")
    phones: str = Field(description="Lists the phones, one on a line, in the order of the posteriors.")

    def prepare(self) -> "External":
        names = [composed(line).split()[0] for line in read_text(Path(self.phones)).split("\n") if line.strip()]
        if len(names) < 2 or len(set(names)) < len(names):
            raise PhonolidError(f"{self.phones}: needs two or more phones, one on a line and none twice")
        return External(folder=self.folder, audio=self.audio, suffix=self.suffix, holds=self.holds, phones=tuple(names))

    def with_folders(self, expand: Callable[[str], str]) -> Self:
        places = {"folder": self.folder, "audio": self.audio, "phones": self.phones}
        return self.replaced(**{name: expand(place) for name, place in places.items() if place})

    def files(self) -> list[Path]:
        return [Path(self.phones), *sorted(Path(self.folder).rglob(f"*{self.suffix}"))]


class External(FrameSource):
    """Reads another program's output as frames, each of which is the log posterior of every state."""

    kind: Literal["external"] = "external"
    folder: str
    audio: str | None
    suffix: str
    holds: Holds
    phones: tuple[str, ...]

    @property
    def frame_format(self) -> FrameFormat:
        return FrameFormat(width=STATES * len(self.phones), rate=FRAMES_PER_SECOND)

    def frames(self, sound: Sound, speech: Mask) -> Floats:
        origin = sound.origin
        if origin is None:
            raise PhonolidError("A model with an external recogniser needs a file, not samples.")
        if not speech.any():
            return self.frame_format.no_frames()
        # A copy at another speed lasts longer or shorter than what the other program heard.
        span = np.arange(round(origin.start * FRAMES_PER_SECOND), round(origin.end * FRAMES_PER_SECOND))
        spoken = span[speech[np.arange(len(span)) * len(speech) // max(1, len(span))]]
        path, length = self._file(origin), _frames_in(origin.path, origin.path.stat().st_mtime_ns)
        try:
            if self.holds == "phones":
                return self._from_string(path, length, spoken)
            return self._from_posteriors(path, length, spoken)
        except OSError as error:
            raise PhonolidError(f"{path}: {error.strerror}") from None

    def _file(self, origin: Origin) -> Path:
        """A recording outside `audio` has its file beside it."""
        path, root = (Path(os.path.normpath(Path(p).absolute())) for p in (origin.path, self.audio or self.folder))
        place = Path(self.folder, path.relative_to(root)) if path.is_relative_to(root) else origin.path
        return place.with_name(f"{place.stem}{f'-c{origin.channel}' if origin.channels > 1 else ''}{self.suffix}")

    def _from_string(self, path: Path, length: int, spoken: Ints) -> Floats:
        phones, starts = _read_string(path, path.stat().st_mtime_ns, self.phones, length)
        heard, lengths = np.unique(np.searchsorted(starts, spoken, "right") - 1, return_counts=True)
        heard, lengths = heard[heard >= 0], np.maximum(lengths[heard >= 0], STATES)
        thirds = np.diff(lengths[:, None] * np.arange(STATES + 1) // STATES)
        states = np.repeat(STATES * phones[heard, None] + np.arange(STATES), thirds.ravel())
        return np.where(states[:, None] == np.arange(self.frame_format.width), 0, _UNSAID).astype(np.float32)

    def _from_posteriors(self, path: Path, length: int, spoken: Ints) -> Floats:
        matrix = _open_matrix(path)
        if matrix.shape[1] not in (len(self.phones), self.frame_format.width):
            raise PhonolidError(f"{path}: has {matrix.shape[1]} columns, which is not 1 or 3 for each of the phones")
        if not len(matrix) or abs(len(matrix) - length) > _MOST_FRAMES_APART:
            raise PhonolidError(f"{path}: has {len(matrix)} frames, but its recording has {length} of 10 ms")
        values = np.asarray(matrix[np.minimum(spoken, len(matrix) - 1)], np.float32)
        if np.isnan(values).any():
            raise PhonolidError(f"{path}: its values are not all numbers")
        if self.holds == "posteriors" and (values >= 0).all():
            values = np.log(np.maximum(values, 1e-30))
        elif self.holds == "softened":
            values = -0.5 * values**2
        elif self.holds == "posteriors":
            raise PhonolidError(f"{path}: has values below 0, so it does not hold posteriors")
        values = np.maximum(values, _LEAST_LOG)
        # A program may leave out some classes, but the rest cannot sum to more than 1.
        if not (np.logaddexp.reduce(values, axis=1) < 0.1).all():
            raise PhonolidError(f"{path}: read as `{self.holds}`, the posteriors of a frame sum to more than 1")
        return np.repeat(values, self.frame_format.width // matrix.shape[1], axis=1)


@lru_cache(4)
def _frames_in(audio: Path, _written: int) -> int:
    with Recording(audio) as recording:
        return round(recording.seconds * FRAMES_PER_SECOND)


def _open_matrix(path: Path) -> Floats:
    try:
        if path.suffix.lower() == ".npy":
            matrix = np.load(path, "r")
            return matrix.reshape(len(matrix), -1)
        frames, _, frame_bytes, _ = _HTK_HEADER.unpack(np.fromfile(path, np.uint8, _HTK_HEADER.size).tobytes())
        return np.memmap(path, ">f4", "r", _HTK_HEADER.size, (frames, frame_bytes // 4))
    except (ValueError, EOFError, OverflowError, struct.error):
        raise PhonolidError(f"{path}: not a whole matrix in NumPy's `.npy` format or in HTK's") from None


@lru_cache(4)
def _read_string(path: Path, _written: int, names: tuple[str, ...], length: int) -> tuple[Ints, Floats]:
    """The phones, and the frame at which each starts. Phones with no times share the recording equally."""
    numbers = {composed(name): number for number, name in enumerate(names)}
    phones: list[int] = []
    starts: list[float] = []
    for line, text in enumerate(read_text(path).split("\n"), start=1):
        fields = composed(text).split()
        if len(fields) > 2 and fields[1].isdecimal() and fields[1] not in numbers:
            start, end = (int(field) / _HTK_UNITS_A_FRAME if field.isdecimal() else -1 for field in fields[:2])
            if not max(starts[-1:], default=0) <= start <= end <= length + _MOST_FRAMES_APART:
                raise PhonolidError(f"{path}:{line}: times must rise, in units of 100 ns, and end with the recording")
            starts.append(start)
            fields = fields[2:3]
        if unknown := [name for name in fields if name not in numbers]:
            raise PhonolidError(f"{path}:{line}: {unknown[0]!r} is not in the list of phones")
        phones += (numbers[name] for name in fields)
        if starts and len(starts) != len(phones):
            raise PhonolidError(f"{path}:{line}: some phones have times and some have none")
    if len(starts) > STATES and starts[-1] < len(starts):
        raise PhonolidError(f"{path}: its phones last under 10 ms each; times are in units of 100 ns")
    return np.array(phones, int), np.array(starts) if starts else np.linspace(0, length, len(phones), endpoint=False)
