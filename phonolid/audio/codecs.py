"""What lossy codecs do to a sound."""

import io
from typing import NamedTuple

import av
import numpy as np

from phonolid.audio.recording import Recording
from phonolid.audio.sound import Sound


class Codec(NamedTuple):
    """An encoder of FFmpeg's, a container for it, a sample rate in Hz, and bits a second."""

    encoder: str
    container: str
    rate: int
    bit_rate: int


# At the low rates of calls, voice messages and streams.
LOSSY_CODECS = (
    Codec("libopus", "ogg", 8000, 7000),
    Codec("libopus", "ogg", 16000, 10000),
    Codec("libmp3lame", "mp3", 16000, 16000),
    Codec("aac", "adts", 16000, 16000),
    Codec("g726", "wav", 8000, 24000),
)
_PEAK = 0.7


def through_codec(sound: Sound, codec: Codec) -> Sound:
    """The sound after encoding and decoding. Some codecs delay it by a few hundredths of a second."""
    samples = sound.at(codec.rate)
    frame = av.AudioFrame.from_ndarray(
        samples[None] * np.float32(_PEAK / (np.abs(samples).max() + 1e-9)), "flt", "mono"
    )
    frame.rate, frame.pts = codec.rate, 0
    file = io.BytesIO()
    with av.open(file, "w", codec.container) as container:
        stream = container.add_stream(codec.encoder, codec.rate, layout="mono", bit_rate=codec.bit_rate)
        assert isinstance(stream, av.AudioStream)
        container.mux([*stream.encode(frame), *stream.encode()])
    with Recording(file.getvalue()) as recording:
        return recording.sound(0, 0, recording.seconds)
