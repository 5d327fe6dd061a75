"""The sound tracks of an encoded file, as FFmpeg decodes them. Faults that this module finds raise ValueError."""

import itertools
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import av

from phonolid.audio.demuxing import frames_of_file
from phonolid.audio.headerless import RawFormat
from phonolid.audio.inputs import Cursor
from phonolid.audio.losses import Losses
from phonolid.audio.shorten import is_shortened_mu_law, unshorten
from phonolid.audio.tracks import BLOCK_SAMPLES, MOST_CHANNELS, as_floats
from phonolid.core.records import Floats

CONTAINER_OPTIONS = {
    # Not playlists and the like, which open other files and addresses, nor formats that any bytes can pass for.
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,avr,caf,dss,dts,eac3,epaf,flac,flv,iff,ircam,loas,matroska,"
    "mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,ogg,pvf,rm,shn,sox,tta,voc,w64,wav,wv,wve",
    "protocol_whitelist": "none",
    # Otherwise every WAV file is searched for a compressed stream, which takes longer than reading a short one.
    "max_probe_packets": "1",
}
# FFmpeg's confidence in a format, of 100. A stray MP3 frame in any bytes scores 1, and a row of them from the start 51.
_LEAST_SCORE, _LEAST_SCORE_AGAINST_RAW = 2, 51
# A damaged packet can decode to a burst that would drown the speech around it.
_LOUDEST_DECODED = 2.0


def open_tracks(data: Cursor, raw: RawFormat | None) -> list[DecodedTrack]:
    """The file's sound tracks. `raw` is the format to assume if the contents show none."""
    whole = True
    if is_shortened_mu_law(data):
        data, whole = unshorten(data)
    container = _open_by_contents(data, _LEAST_SCORE_AGAINST_RAW if raw else _LEAST_SCORE)
    if container is None and raw is None:
        raise ValueError(
            "its format is not known, or its header is damaged. If it has no header, "
            "say what it holds, as in `identify --raw s16le:8000` or `raw='s16le:8000'`"
        )
    if container is None:
        container = _open(data, raw)
    else:
        raw = None
    count = len(container.streams.audio)
    if not count:
        container.close()
        raise ValueError("it has no sound track")
    containers = [container, *(_open(data, raw) for _ in range(1, count))]
    tracks = [DecodedTrack(data, raw, opened, number, whole) for number, opened in enumerate(containers)]
    if all(track.undecodable for track in tracks):
        raise ValueError("none of its sound can be decoded")
    return tracks


def _open(data: Cursor, raw: RawFormat | None) -> Any:
    if raw:
        return av.open(data.after(0), "r", raw.name, container_options=raw.demuxer_options())
    return av.open(data.after(0), "r", container_options=CONTAINER_OPTIONS)


def _open_by_contents(data: Cursor, least_score: int) -> Any:
    """The container, or None unless FFmpeg knows its format with at least this score."""
    with suppress(av.FFmpegError):
        container = _open(data, None)
        if container.probe_score >= least_score:
            return container
        container.close()
    return None


class DecodedTrack:
    """One sound track, at the rate and with the channels that it starts with. Damage is skipped and noted."""

    def __init__(self, data: Cursor, raw: RawFormat | None, container: Any, number: int, whole: bool) -> None:
        self._data, self._raw, self._number, self._whole = data, raw, number, whole
        self._losses = Losses(exact_stamps=container.format.name == "flac")
        self._is_compressed = not (container.streams.audio[number].name or "").startswith("pcm_")
        frames = self._frames(container)
        # The first frame gives the rate and the channels, since headers can be wrong about both.
        first = next(frames, None)
        self.undecodable = first is None and bool(self.warnings())
        self.rate: int = first.rate if first else 16000
        self.channels: int = first.layout.nb_channels if first else 1
        if self.channels > MOST_CHANNELS:
            raise ValueError(f"it has {self.channels} channels, and at most {MOST_CHANNELS} can be read")
        self._unread = itertools.chain([first], frames) if first else None

    def blocks(self) -> Iterator[Floats]:
        # The first pass goes on with the frames that were begun on opening.
        frames = self._unread or self._frames(_open(self._data, self._raw))
        self._unread = None
        return map(self._as_block, _in_first_format(frames))

    def warnings(self) -> list[str]:
        return self._losses.warnings()

    def _as_block(self, frame: Any) -> Floats:
        block = frame_samples(frame)
        return block.clip(-_LOUDEST_DECODED, _LOUDEST_DECODED) if self._is_compressed else block

    def _frames(self, container: Any) -> Iterator[Any]:
        """All frames that can be decoded, from this file and from any that were appended to it."""
        self._losses.rewind()
        data = self._data
        while container and self._number < len(container.streams.audio):
            with container:
                rest = yield from frames_of_file(container.streams.audio[self._number], data, self._losses)
            if rest is None:
                break
            data, container = rest, _open_by_contents(rest, _LEAST_SCORE)
            # A tag may also end a file.
            if not container and rest.peek(0, 3) != b"ID3":
                self._losses.note_early_end()
        if not self._whole:
            self._losses.note_early_end()


def frame_samples(frame: Any) -> Floats:
    """A decoded frame as `[sample, channel]`."""
    array = frame.to_ndarray()
    by_sample = array.T if frame.format.is_planar else array.reshape(-1, frame.layout.nb_channels)
    return as_floats(by_sample, 8 * array.itemsize)


def _in_first_format(frames: Iterable[Any]) -> Iterator[Any]:
    """Long frames, converted wherever the format, the channels or the rate change, as in files joined by `cat`."""
    first_format = None
    for run_format, run in itertools.groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
        first_format = first_format or run_format
        if run_format == first_format:
            yield from _joined(run)
        else:
            converter = av.AudioResampler(*first_format)
            # None flushes the converter.
            for frame in itertools.chain(_joined(run), [None]):
                yield from converter.resample(frame)


def _joined(frames: Iterable[Any]) -> Iterator[Any]:
    """The same audio in frames of at least BLOCK_SAMPLES, but for the last."""
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts, frame.time_base = None, 1
        queue.write(frame)
        if queue.samples >= BLOCK_SAMPLES:
            yield queue.read()
    if queue.samples:
        yield queue.read()
