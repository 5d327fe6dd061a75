"""Audio in the formats that users have, and ways to damage it."""

import io

import av
import numpy as np
import soundfile

# One of each family: its extension, FFmpeg's muxer and encoder, and a rate that they take.
FAMILIES = [
    ("wav", "wav", "pcm_s16le", 8000),
    ("adpcm.wav", "wav", "adpcm_ima_wav", 8000),
    ("aiff", "aiff", "pcm_s24be", 22050),
    ("au", "au", "pcm_mulaw", 8000),
    ("caf", "caf", "pcm_f32le", 16000),
    ("w64", "w64", "pcm_s32le", 16000),
    ("flac", "flac", "flac", 48000),
    ("wv", "wv", "wavpack", 16000),
    ("mp3", "mp3", "libmp3lame", 44100),
    ("opus", "ogg", "libopus", 48000),
    ("aac", "adts", "aac", 16000),
    ("m4a", "ipod", "aac", 44100),
    ("alac.m4a", "ipod", "alac", 16000),
    ("ac3", "ac3", "ac3", 32000),
    ("wma", "asf", "wmav2", 22050),
    ("webm", "webm", "libopus", 48000),
    ("mp4", "mp4", "aac", 48000),
    ("mkv", "matroska", "flac", 16000),
    ("avi", "avi", "libmp3lame", 22050),
    ("ts", "mpegts", "aac", 48000),
    ("mpg", "mpeg", "mp2", 44100),
    ("ul", "mulaw", "pcm_mulaw", 8000),
    ("alaw", "alaw", "pcm_alaw", 8000),
    ("sln16", "s16le", "pcm_s16le", 16000),
    ("g722", "g722", "g722", 16000),
]
_VIDEOS = ("mp4", "matroska", "avi", "mpegts")


def encoded(muxer, codec, rate, *tracks, **options):
    """The bytes of a file. Each track is `(samples,)` or `(samples, 2)`. A video goes on for longer than its sound."""
    file = io.BytesIO()
    with av.open(file, "w", muxer, container_options=options) as container:
        layouts = ["mono" if track.ndim == 1 else "stereo" for track in tracks]
        streams = [container.add_stream(codec, rate, layout=layout) for layout in layouts]
        for stream in streams if codec == "wmav2" else ():
            stream.cctx.bit_rate = 48000
        if muxer in _VIDEOS:
            picture = container.add_stream("mpeg4", 5, width=32, height=32)
            for number in range(5 * (2 + len(tracks[0]) // rate)):
                blank = av.VideoFrame.from_ndarray(np.zeros((32, 32, 3), np.uint8))
                blank.pts = number
                container.mux(picture.encode(blank))
            container.mux(picture.encode())
        for stream, layout, track in zip(streams, layouts, tracks, strict=True):
            for first in range(0, len(track), 4096):
                samples = track[first : first + 4096].reshape(1, -1).astype(np.float32)
                frame = av.AudioFrame.from_ndarray(samples, "flt", layout)
                frame.rate, frame.pts = rate, first
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
    return file.getvalue()


def saved(samples, rate, container="WAV", subtype=None):
    """The bytes of a file as libsndfile writes it, which is another implementation than the one that reads it."""
    file = io.BytesIO()
    soundfile.write(file, samples, rate, subtype, format=container)
    return file.getvalue()


def shortened_sphere(values, coding="pcm", version=2):
    """`[sample, channel]` in blocks of 100 first differences. For mu-law the values are the codes' ranks."""

    def rice(value, bits):
        return "0" * (value >> bits) + "1" + format(value & (1 << bits) - 1, f"0{bits}b")[:bits]

    def long(value):
        return rice(value.bit_length(), 2) + rice(value, value.bit_length())

    # The sample type, channels, block size, no LPC, no means, no skipped bytes.
    stream = "".join(map(long, (5 if coding == "pcm" else 8, values.shape[1], 100, 0, 0, 0)))
    differences = np.diff(values, axis=0, prepend=0).reshape(-1, 100, values.shape[1])
    for block in differences.transpose(0, 2, 1).reshape(-1, 100).tolist():
        stream += rice(1, 2) + rice(9, 3) + "".join(rice(2 * x if x >= 0 else -2 * x - 1, 10) for x in block)
    stream += rice(4, 2)
    stream += "0" * (-len(stream) % 32)
    name = f"{coding},embedded-shorten-v{'2.00' if version == 2 else '1.09'}"
    size, order = (2, "01") if coding == "pcm" else (1, "1")
    header = (
        f"NIST_1A\n   1024\nchannel_count -i {values.shape[1]}\nsample_rate -i 8000\nsample_count -i {len(values)}\n"
        f"sample_n_bytes -i {size}\nsample_byte_format -s{len(order)} {order}\nsample_coding -s{len(name)} {name}\n"
        "end_head\n"
    )
    return header.encode().ljust(1024) + b"ajkg" + bytes([version]) + int(stream, 2).to_bytes(len(stream) // 8)


def cut_short(data, share=0.7):
    return data[: int(share * len(data))]


def with_a_hole(data, size=1500):
    middle = len(data) // 2
    return data[:middle] + bytes(size) + data[middle + size :]
