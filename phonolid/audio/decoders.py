"""The sound tracks of an encoded file, as FFmpeg decodes them. Faults are raised as OSError or ValueError."""

import itertools
from collections.abc import Generator, Iterable, Iterator
from contextlib import suppress
from typing import Any

import av
import numpy as np
from av.stream import Discard

from phonolid.audio.headerless import RawFormat
from phonolid.audio.headers import is_cut_short, starts_a_file, undeclared_audio
from phonolid.audio.inputs import Cursor
from phonolid.audio.losses import Losses
from phonolid.audio.shorten import is_shortened_mu_law, unshorten
from phonolid.audio.tracks import BLOCK_SAMPLES, MOST_CHANNELS, as_floats
from phonolid.records import Floats

_OPTIONS = {
    # Not playlists and the like, which open other files and addresses, nor formats that any bytes can pass for.
    "format_whitelist": "aac,ac3,aiff,amr,ape,asf,au,avi,avr,caf,dss,dts,eac3,epaf,flac,flv,iff,ircam,loas,matroska,"
    "mov,mp3,mpc,mpc8,mpeg,mpegts,mxf,nistsphere,ogg,pvf,rm,shn,sox,tta,voc,w64,wav,wv,wve",
    "protocol_whitelist": "none",
    # Otherwise every WAV file is searched for a compressed stream, which takes longer than reading a short one.
    "max_probe_packets": "1",
}
# FFmpeg's confidence in a format, of 100. A stray MP3 frame in any bytes scores 1, and a row of them from the start 51.
_LEAST_SCORE, _LEAST_SCORE_AGAINST_RAW = 2, 51
_STOP_AT_DECLARED_SIZE = ("wav", "w64", "aiff", "caf")
_UNDECLARED_PACKET_SAMPLES = 4096
# Codecs delay and pad their audio, so a stated duration may be this much longer than the samples.
_MOST_PADDING_SECONDS, _LOSSLESS_PADDING_SECONDS = 0.3, 0.02
# A damaged packet can decode to a burst that would drown the speech around it.
_LOUDEST_DECODED = 2.0


def open_tracks(data: Cursor, raw: RawFormat | None) -> list["DecodedTrack"]:
    """Each sound track. `raw` is the format to assume if the contents show none."""
    whole = True
    if is_shortened_mu_law(data):
        data, whole = unshorten(data)
    container = _open_by_contents(data, _LEAST_SCORE_AGAINST_RAW if raw else _LEAST_SCORE)
    if container is None and raw is None:
        raise ValueError(
            "its format is not known, or its header is damaged. If it has no header, "
            "say what it holds, as in `identify --raw s16le:8000` or `raw='s16le:8000'`"
        )
    raw = raw if container is None else None
    container = _open(data, raw) if container is None else container
    if not (streams := [stream.index for stream in container.streams.audio]):
        container.close()
        raise ValueError("it has no sound track")
    containers = [container, *(_open(data, raw) for _ in streams[1:])]
    tracks = [DecodedTrack(data, raw, *pair, whole) for pair in zip(containers, streams, strict=True)]
    if all(track.undecodable for track in tracks):
        raise ValueError("none of its sound can be decoded")
    return tracks


def _open(data: Cursor, raw: RawFormat | None) -> Any:
    if raw:
        return av.open(data.after(0), "r", raw.name, container_options=raw.demuxer_options())
    return av.open(data.after(0), "r", container_options=_OPTIONS)


def _open_by_contents(data: Cursor, least_score: int) -> Any:
    with suppress(av.FFmpegError):
        container = _open(data, None)
        if container.probe_score >= least_score:
            return container
        container.close()
    return None


class DecodedTrack:
    """One sound track, at the rate and with the channels that it starts with. Damage is skipped and noted."""

    def __init__(self, data: Cursor, raw: RawFormat | None, container: Any, stream: int, whole: bool) -> None:
        self._data, self._raw, self._stream, self._whole = data, raw, stream, whole
        self._losses = Losses(exact_stamps=container.format.name == "flac")
        frames = self._frames(container, self._losses)
        # The first frame gives the rate and the channels, since headers can be wrong about both.
        first = next(frames, None)
        self.undecodable = first is None and self._losses.damaged
        self.rate: int = first.rate if first else 16000
        self.channels: int = first.layout.nb_channels if first else 1
        if self.channels > MOST_CHANNELS:
            raise ValueError(f"it has {self.channels} channels, and at most {MOST_CHANNELS} can be read")
        self._unread = itertools.chain([first], frames) if first else None
        self._is_compressed = bool(first) and not container.streams[stream].name.startswith("pcm_")

    def blocks(self) -> Iterator[Floats]:
        frames, self._unread = self._unread or self._frames(_open(self._data, self._raw), self._losses), None
        return map(self._as_block, _in_first_format(frames))

    def warnings(self) -> list[str]:
        return self._losses.warnings()

    def _as_block(self, frame: Any) -> Floats:
        array = frame.to_ndarray()
        block = as_floats(array.T if frame.format.is_planar else array.reshape(-1, self.channels), 8 * array.itemsize)
        return block.clip(-_LOUDEST_DECODED, _LOUDEST_DECODED) if self._is_compressed else block

    def _frames(self, container: Any, losses: Losses) -> Iterator[Any]:
        """All that can be decoded, with silence where the time stamps show that some is missing."""
        losses.rewind()
        data: Cursor | None = self._data
        while data and container:
            with container:
                data = yield from _frames_of_file(container, self._stream, data, losses)
            container = data and _open_by_contents(data, _LEAST_SCORE)
        if data or not self._whole:
            losses.note_early_end()


def _in_first_format(frames: Iterable[Any]) -> Iterator[Any]:
    """Long frames, converted wherever the format, the channels or the rate change, as in files joined by `cat`."""
    wanted = None
    for found, run in itertools.groupby(frames, lambda frame: (frame.format.name, frame.layout.name, frame.rate)):
        wanted = wanted or found
        if found == wanted:
            yield from _joined(run)
        else:
            converter = av.AudioResampler(*wanted)
            for frame in itertools.chain(_joined(run), [None]):
                yield from converter.resample(frame)


def _joined(frames: Iterable[Any]) -> Iterator[Any]:
    queue = av.AudioFifo()
    for frame in frames:
        frame.pts, frame.time_base = None, 1
        queue.write(frame)
        if queue.samples >= BLOCK_SAMPLES:
            yield queue.read()
    if queue.samples:
        yield queue.read()


def _frames_of_file(container: Any, index: int, data: Cursor, losses: Losses) -> Generator[Any, None, Cursor | None]:
    """The frames of one stream. It returns the start of a further file, if one was appended."""
    stream, container_name = container.streams[index], container.format.name
    if (decoder := stream.cctx) is None:
        losses.note_damage()
        return None
    # Where a stream has no length of its own, the file's is that of its longest stream, which may be the video.
    has_duration = bool(stream.duration) and container_name != "asf"
    for other in container.streams:
        if has_duration and other is not stream:
            other.discard = Discard.all
    started, last_packets = losses.seconds, {}
    try:
        for packet in container.demux():
            if packet.size:
                last_packets[packet.stream_index] = packet
            if packet.stream is stream:
                yield from _decode(decoder, packet, losses)
    except av.FFmpegError:
        losses.note_early_end()
        return None
    if has_duration:
        missing = float(stream.duration * stream.time_base) - (losses.seconds - started)
    else:
        missing = (container.duration or 0) / av.time_base - max(map(_end_time, last_packets.values()), default=0)
    padding = _LOSSLESS_PADDING_SECONDS if has_duration and decoder.codec.lossless else _MOST_PADDING_SECONDS
    if is_cut_short(data) or (container.duration_estimation_method == "stream" and missing > padding):
        losses.note_early_end()
    if container_name not in _STOP_AT_DECLARED_SIZE or index not in last_packets:
        return None
    rest = undeclared_audio(data, last_packets[index].pos + last_packets[index].size)
    if rest is None or starts_a_file(rest):
        return rest
    decoder.flush_buffers()
    while chunk := rest.read(_UNDECLARED_PACKET_SAMPLES * max(1, decoder.block_align)):
        yield from _decode(decoder, av.Packet(chunk), losses)
    return None


def _decode(decoder: Any, packet: Any, losses: Losses) -> Iterator[Any]:
    try:
        frames = decoder.decode(packet)
    except av.FFmpegError:
        # The tags of joined MP3 files lie between their frames.
        if not bytes(packet).startswith((b"ID3", b"TAG", b"APETAGEX")):
            losses.note_damage()
        return
    for frame in frames:
        missing = losses.advance(frame.time, frame.samples / frame.rate, frame.layout.nb_channels)
        if samples := round(missing * frame.rate):
            silence = av.AudioFrame.from_ndarray(np.zeros((1, samples), np.float32), "flt", "mono")
            silence.rate = frame.rate
            yield silence
        yield frame


def _end_time(packet: Any) -> float:
    return float(((packet.pts or packet.dts or 0) + (packet.duration or 0)) * packet.time_base)
