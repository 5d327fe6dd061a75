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
_LEAST_LOG_POSTERIOR = -30.0
# The score of the states that a phone string rules out. No acoustic scale in use brings it near to the others' 0.
_RULED_OUT = -1000.0
# The log of the most that a frame's posteriors may sum to, which allows for rounding.
_MOST_LOG_TOTAL = 0.1
_MOST_FRAMES_APART = FRAMES_PER_SECOND // 2


Holds = Literal["phones", "posteriors", "log-posteriors", "softened"]


class ExternalSettings(FrameSettings):
    """The settings of frames that are read from another program's files."""

    kind: Literal["external"] = "external"
    folder: str = Field(description="Holds a file for each recording, at the path that it has below `audio`.")
    audio: str | None = Field(default=None, description="The recordings' folder. Default: `folder` itself.")
    suffix: str = Field(pattern=r"^\.[\w.-]+$", description="Takes the place of the recording's, as `.lop` does.")
    holds: Holds = Field(description="`softened` is the square root of -2 log p, as the BUT recognisers write for HTK.")
    phones: str = Field(description="Lists the phones, one on a line, in the order of the posteriors.")

    def prepare(self) -> External:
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
        # A copy at another speed lasts longer or shorter than the audio that the other program had.
        span = np.arange(round(origin.start * FRAMES_PER_SECOND), round(origin.end * FRAMES_PER_SECOND))
        speech_frames = span[speech[np.arange(len(span)) * len(speech) // max(1, len(span))]]
        path, length = self._file(origin), _frames_in(origin.path, origin.path.stat().st_mtime_ns)
        try:
            if self.holds == "phones":
                return self._from_string(path, length, speech_frames)
            return self._from_posteriors(path, length, speech_frames)
        except OSError as error:
            raise PhonolidError(f"{path}: {error.strerror}") from None

    def _file(self, origin: Origin) -> Path:
        """The path of the other program's file for a channel. A recording outside `audio` has it beside itself."""
        path, root = _absolute(origin.path), _absolute(self.audio or self.folder)
        place = Path(self.folder, path.relative_to(root)) if path.is_relative_to(root) else origin.path
        channel_tag = f"-c{origin.channel}" if origin.channels > 1 else ""
        return place.with_name(f"{place.stem}{channel_tag}{self.suffix}")

    def _from_string(self, path: Path, length: int, speech_frames: Ints) -> Floats:
        """Frames that allow only the string's phones, each with its frames shared equally among its states."""
        phones, starts = _read_string(path, path.stat().st_mtime_ns, self.phones, length)
        # Each frame's position in the string, which is -1 before the first phone.
        frame_positions = np.searchsorted(starts, speech_frames, "right") - 1
        positions, lengths = np.unique(frame_positions, return_counts=True)
        within = positions >= 0
        positions, lengths = positions[within], np.maximum(lengths[within], STATES)
        state_lengths = np.diff(lengths[:, None] * np.arange(STATES + 1) // STATES)
        states = np.repeat(STATES * phones[positions, None] + np.arange(STATES), state_lengths.ravel())
        return np.where(states[:, None] == np.arange(self.frame_format.width), 0, _RULED_OUT).astype(np.float32)

    def _from_posteriors(self, path: Path, length: int, speech_frames: Ints) -> Floats:
        """The log posteriors of these frames. A column for a whole phone is repeated for each of its states."""
        matrix = _open_matrix(path)
        if matrix.shape[1] not in (len(self.phones), self.frame_format.width):
            raise PhonolidError(f"{path}: has {matrix.shape[1]} columns, which is not 1 or 3 for each of the phones")
        if not len(matrix) or abs(len(matrix) - length) > _MOST_FRAMES_APART:
            raise PhonolidError(f"{path}: has {len(matrix)} frames, but its recording has {length} of 10 ms")
        values = np.asarray(matrix[np.minimum(speech_frames, len(matrix) - 1)], np.float32)
        if np.isnan(values).any():
            raise PhonolidError(f"{path}: its values are not all numbers")
        if self.holds == "posteriors" and (values >= 0).all():
            values = np.log(np.maximum(values, 1e-30))
        elif self.holds == "softened":
            values = -0.5 * values**2
        elif self.holds == "posteriors":
            raise PhonolidError(f"{path}: has values below 0, so it does not hold posteriors")
        values = np.maximum(values, _LEAST_LOG_POSTERIOR)
        # A program may leave out some classes, but the rest cannot sum to more than 1.
        if not (np.logaddexp.reduce(values, axis=1) < _MOST_LOG_TOTAL).all():
            raise PhonolidError(f"{path}: read as `{self.holds}`, the posteriors of a frame sum to more than 1")
        return np.repeat(values, self.frame_format.width // matrix.shape[1], axis=1)


def _absolute(path: str | Path) -> Path:
    return Path(os.path.normpath(Path(path).absolute()))


@lru_cache(4)
def _frames_in(audio: Path, _modified: int) -> int:
    """The recording's length in frames of 10 ms. The time of its last change is only a key for the cache."""
    with Recording(audio) as recording:
        return round(recording.seconds * FRAMES_PER_SECOND)


def _open_matrix(path: Path) -> Floats:
    try:
        if path.suffix.lower() == ".npy":
            matrix = np.load(path, "r")
            return matrix.reshape(len(matrix), -1)
        frames, _, frame_bytes, _ = _HTK_HEADER.unpack(np.fromfile(path, np.uint8, _HTK_HEADER.size).tobytes())
        return np.memmap(path, ">f4", "r", _HTK_HEADER.size, (frames, frame_bytes // 4))
    except ValueError, EOFError, OverflowError, struct.error:
        raise PhonolidError(f"{path}: not a whole matrix in NumPy's `.npy` format or in HTK's") from None


@lru_cache(4)
def _read_string(path: Path, _modified: int, names: tuple[str, ...], length: int) -> tuple[Ints, Floats]:
    """The phones, and the frame at which each starts. Phones with no times share the recording equally."""
    numbers = {composed(name): number for number, name in enumerate(names)}
    phones: list[int] = []
    starts: list[float] = []
    for line, text in enumerate(read_text(path).split("\n"), start=1):
        fields = composed(text).split()
        has_times = len(fields) > 2 and fields[1].isdecimal() and fields[1] not in numbers
        if has_times:
            start, end = (int(field) / _HTK_UNITS_A_FRAME if field.isdecimal() else -1 for field in fields[:2])
            previous_start = starts[-1] if starts else 0
            if not previous_start <= start <= end <= length + _MOST_FRAMES_APART:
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
