"""Reading stretches of a recording, one channel at a time."""

import itertools
import math
import numbers
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import av
import numpy as np

from phonolid.audio.channels import WINDOW_SECONDS, channels_with_speech
from phonolid.audio.crosstalk import without_crosstalk
from phonolid.audio.decoders import open_tracks
from phonolid.audio.headerless import BY_EXTENSION, RawFormat
from phonolid.audio.inputs import Encoded, open_bytes
from phonolid.audio.seeking import TrackReader
from phonolid.audio.sound import Detects, Origin, Sound
from phonolid.audio.tracks import Samples, Track
from phonolid.core.records import Floats
from phonolid.errors import AudioError

# No more than this is held in memory at once, however long the recording.
PIECE_SECONDS = 300.0

_LOWEST_RATE, _HIGHEST_RATE = 2000, 768_000
# As in Kaldi, an end this far past the audio is taken for rounding.
_MOST_OVERSHOOT_SECONDS = 0.5


def pieces(start: float, end: float, seconds: float = PIECE_SECONDS) -> list[tuple[float, float]]:
    """The start and end of each consecutive piece of a stretch. All but the last are `seconds` long."""
    edges = [start, *np.arange(start + seconds, end, seconds).tolist(), end]
    return list(itertools.pairwise(edges))


def require_rate(rate: object, error_type: type[Exception] = AudioError) -> None:
    if not (isinstance(rate, numbers.Real) and _LOWEST_RATE <= float(rate) <= _HIGHEST_RATE):
        message = f"{rate!r} Hz is not a sample rate from {_LOWEST_RATE} to {_HIGHEST_RATE}"
        raise error_type(message)


class Recording:
    """Open audio, decoded only as far as it is asked for. Its channels are numbered on through all its tracks."""

    def __init__(self, source: Encoded | Samples, raw: RawFormat | None = None, name: str | None = None) -> None:
        self.path = source if isinstance(source, Path) else None
        self.name = name or str(self.path or "the audio")
        self._is_empty = False
        with self._decoding(), ExitStack() as opened:
            self._tracks = [source] if isinstance(source, Samples) else self._open(source, raw, opened)
            self._readers = [self._reader(track, opened) for track in self._tracks]
            self._opened = opened.pop_all()
        # The track and the column of each channel.
        self._places = [
            (number, column) for number, track in enumerate(self._tracks) for column in range(track.channels)
        ]
        self.channels = len(self._places)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def seconds(self) -> float:
        """The recording's true length, which takes decoding all of it."""
        return self.reach(0, math.inf)

    def reach(self, start: float, end: float) -> float:
        """`end`, or the recording's length if that is less. The audio from `start` is decoded to find out."""
        if (length := self._known_seconds()) is not None:
            return min(end, length)
        return list(self.spans(start, end))[-1][1]

    def spans(self, start: float, end: float, seconds: float = PIECE_SECONDS) -> Iterator[tuple[float, float]]:
        """The start and end of each of the `pieces`, until the audio stops. Each is decoded when it is reached."""
        while True:
            stop = min(end, start + seconds)
            for track in range(len(self._tracks)):
                # One sample more shows whether anything follows.
                self._read(track, start, stop + 1 / self._tracks[track].rate)
            if (length := self._known_seconds()) is not None:
                end = min(end, length)
            yield start, min(stop, end)
            if stop >= end:
                return
            start = stop

    def sound(self, channel: int, start: float, end: float) -> Sound:
        """One channel from `start` to `end`, in seconds, at its track's own sample rate."""
        track, column = self._places[channel]
        origin = Origin(self.path, channel, self.channels, start, end) if self.path else None
        return Sound(self._read(track, start, end)[:, column], self._tracks[track].rate, origin)

    def choose_channels(
        self, wanted: int | None, start: float, end: float, detector: Detects, stop_at_copies: bool = False
    ) -> list[int]:
        """The channels to use: the one asked for, or else each that has speech of its own, and always at least one.

        With `stop_at_copies`, a channel that starts as a copy of another is not followed to the end.
        """
        if wanted is not None and wanted >= self.channels:
            raise AudioError(f"{self.name} has no channel {wanted}: it has {self.channels}, counted from 0")
        if wanted is not None:
            return [wanted]
        if self.channels == 1:
            return [0]
        return channels_with_speech(self._windows(start, end), detector, copies_stay_copies=stop_at_copies)

    def track_of(self, channel: int) -> int | None:
        """The channel's sound track, counted from 0, or None if the recording has only one."""
        return self._places[channel][0] if len(self._tracks) > 1 else None

    def warning(self) -> str | None:
        """What was lost from the audio that has been read so far, if anything."""
        warnings = ["it is empty"] if self._is_empty else []
        for number, track in enumerate(self._tracks):
            warnings += (f"track {number}: {text}" if len(self._tracks) > 1 else text for text in track.warnings())
        return "; ".join(warnings) or None

    def _windows(self, start: float, end: float) -> Iterator[list[Sound]]:
        """The sound of every channel in each window of a stretch, decoded only when it is reached."""
        for span in self.spans(start, end):
            for window in pieces(*span, WINDOW_SECONDS):
                yield [self.sound(channel, *window) for channel in range(self.channels)]

    def _open(self, source: Encoded, raw: RawFormat | None, opened: ExitStack) -> Sequence[Track]:
        data = open_bytes(source, opened)
        if not data.size:
            self._is_empty = True
            return [Samples(np.zeros(0), 16000)]
        return open_tracks(data, raw or BY_EXTENSION.get(Path(self.name).suffix.lower()))

    def _reader(self, track: Track, opened: ExitStack) -> TrackReader:
        require_rate(track.rate, ValueError)
        reader = TrackReader(partial(_clean_blocks, track), track.channels)
        opened.callback(reader.close)
        return reader

    def _known_seconds(self) -> float | None:
        """The length of the longest track, or None until all have been decoded to their ends."""
        lengths = [reader.length for reader in self._readers if reader.length is not None]
        if len(lengths) < len(self._tracks):
            return None
        return max(length / track.rate for length, track in zip(lengths, self._tracks, strict=True))

    def _read(self, track: int, start: float, end: float) -> Floats:
        rate = self._tracks[track].rate
        with self._decoding():
            return self._readers[track].read(round(start * rate), round(end * rate))

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """A context in which a failure to read or decode raises an AudioError that names the recording."""
        try:
            yield
        except FileNotFoundError:
            raise AudioError(f"{self.name}: no such file") from None
        except (OSError, ValueError, av.FFmpegError) as error:
            cause = getattr(error, "strerror", None) or error
            raise AudioError(f"{self.name}: cannot be read as audio: {cause}") from None


class Part(NamedTuple):
    """A stretch of a recording in seconds, and its channel if one is named. By default it is the whole."""

    channel: int | None = None
    start: float = 0.0
    end: float = math.inf

    def first_seconds(self, recording: Recording) -> float:
        """The length of its first piece."""
        return recording.reach(self.start, min(self.end, self.start + PIECE_SECONDS)) - self.start

    def by_channel(
        self, recording: Recording, default: int | None, detector: Detects, stop_at_copies: bool = False
    ) -> list[Part]:
        """The part on its own channel, on the `default` one, or on each that `Recording.choose_channels` finds."""
        self.require_within(recording)
        wanted = default if self.channel is None else self.channel
        channels = recording.choose_channels(wanted, self.start, self.end, detector, stop_at_copies)
        return [self._replace(channel=channel) for channel in channels]

    def require_within(self, recording: Recording) -> None:
        """Raise AudioError if the recording ends too soon for it."""
        if self.start and self.first_seconds(recording) <= 0:
            raise AudioError(f"starts at {self.start:g} s, but {recording.name} lasts {recording.seconds:.2f} s")
        if self.end < math.inf and self.end > (end := recording.reach(self.start, self.end)) + _MOST_OVERSHOOT_SECONDS:
            raise AudioError(f"ends at {self.end:g} s, but {recording.name} lasts {end:.2f} s")


def _clean_blocks(track: Track) -> Iterator[Floats]:
    blocks = map(_finite, track.blocks())
    return without_crosstalk(blocks, track.rate) if track.channels == 2 else blocks


def _finite(block: Floats) -> Floats:
    if not np.isfinite(block).all():
        raise ValueError("some samples are NaN or infinite")
    return block
