"""Demuxing and decoding one stream of one file, with an account of what is missing."""

from collections.abc import Generator, Iterable, Iterator
from typing import Any

import av
import numpy as np
from av.stream import Discard

from phonolid.audio.headers import LONGEST_OGG_PAGE, appended_file, is_cut_short, starts_a_file, undeclared_audio
from phonolid.audio.inputs import Cursor
from phonolid.audio.losses import Losses

_STOP_AT_DECLARED_SIZE = ("wav", "w64", "aiff", "caf")
_UNDECLARED_PACKET_SAMPLES = 4096
# Codecs delay and pad their audio, so a stated duration may be this much longer than the samples.
_MOST_PADDING_SECONDS, _LOSSLESS_PADDING_SECONDS = 0.3, 0.02


def frames_of_file(stream: Any, data: Cursor, losses: Losses) -> Generator[Any, None, Cursor | None]:
    """Yield the decoded frames of one stream, and return the start of a further file if one was appended."""
    container, container_name, index = stream.container, stream.container.format.name, stream.index
    decoder = stream.cctx
    if decoder is None:
        losses.note_damage()
        return None
    for other in container.streams:
        if other is not stream and _states_its_duration(stream):
            other.discard = Discard.all
    start_seconds, last_packets = losses.seconds, {}
    try:
        for packet in container.demux():
            if packet.size:
                last_packets[packet.stream_index] = packet
            # The tag of a further MP3 file may hold a picture, parts of which would pass for damaged frames.
            if container_name == "mp3" and b"ID3" in bytes(packet):
                rest = appended_file(data, packet.pos, packet.size)
                if rest:
                    return rest
            if packet.stream is stream:
                yield from _decode(decoder, packet, losses)
    except av.FFmpegError:
        # FFmpeg follows a chain of Ogg files only while their settings stay the same.
        last_packet = last_packets.get(index)
        if container_name == "ogg" and last_packet:
            rest = appended_file(data, last_packet.pos, LONGEST_OGG_PAGE)
            if rest:
                return rest
        losses.note_early_end()
        return None
    if is_cut_short(data) or _ends_early(stream, losses.seconds - start_seconds, last_packets.values()):
        losses.note_early_end()
    if container_name not in _STOP_AT_DECLARED_SIZE:
        return None
    last_packet = last_packets.get(index)
    rest = undeclared_audio(data, None if last_packet is None else last_packet.pos + last_packet.size)
    if rest is None or starts_a_file(rest):
        return rest
    decoder.flush_buffers()
    while chunk := rest.read(_UNDECLARED_PACKET_SAMPLES * max(1, decoder.block_align)):
        yield from _decode(decoder, av.Packet(chunk), losses)
    return None


def _decode(decoder: Any, packet: Any, losses: Losses) -> Iterator[Any]:
    """The packet's frames, each after the silence that stands for any audio lost before it."""
    try:
        frames = decoder.decode(packet)
    except av.FFmpegError:
        # The closing tags of joined MP3 files lie between their frames.
        if not bytes(packet).startswith((b"TAG", b"APETAGEX")):
            losses.note_damage()
        return
    for frame in frames:
        missing_seconds = losses.advance(frame.time, frame.samples / frame.rate, frame.layout.nb_channels)
        if samples := round(missing_seconds * frame.rate):
            silence = av.AudioFrame.from_ndarray(np.zeros((1, samples), np.float32), "flt", "mono")
            silence.rate = frame.rate
            yield silence
        yield frame


def _states_its_duration(stream: Any) -> bool:
    """Whether the stream has a duration of its own. The file's is that of its longest stream, perhaps the video."""
    return bool(stream.duration) and stream.container.format.name != "asf"


def _ends_early(stream: Any, decoded_seconds: float, last_packets: Iterable[Any]) -> bool:
    """Whether the stream is shorter than its header says, given the last packet of each stream of the file."""
    if stream.container.duration_estimation_method != "stream":
        return False
    if not _states_its_duration(stream):
        latest = max(map(_end_time, last_packets), default=0)
        return latest < (stream.container.duration or 0) / av.time_base - _MOST_PADDING_SECONDS
    padding = _LOSSLESS_PADDING_SECONDS if stream.cctx.codec.lossless else _MOST_PADDING_SECONDS
    return decoded_seconds < float(stream.duration * stream.time_base) - padding


def _end_time(packet: Any) -> float:
    return float(((packet.pts or packet.dts or 0) + (packet.duration or 0)) * packet.time_base)
