"""Every family of format, from every kind of source, whole and damaged."""

import io
import os
import threading

import numpy as np
import pytest
import soundfile
from encoding import FAMILIES, cut_short, encoded, saved, shortened_sphere, with_a_hole
from helpers import speech, write_audio
from scipy.signal import correlate

from phonolid.audio.headerless import parse_raw
from phonolid.audio.losses import Losses
from phonolid.audio.recording import Recording
from phonolid.audio.seeking import TrackReader
from phonolid.audio.sound import Sound
from phonolid.audio.speech.learned import default_detector
from phonolid.audio.tracks import Samples
from phonolid.errors import PhonolidError

SECONDS = 12


@pytest.fixture(scope="module")
def voice():
    return Sound(np.resize(speech().samples, SECONDS * 16000), 16000)


def read(source, raw=None, name=None, channel=0):
    """All of a channel, and the warning."""
    with Recording(source, raw and parse_raw(raw), name) as recording:
        return recording.sound(channel, 0, recording.seconds), recording.warning()


def likeness(sound, original, start=0):
    """The correlation of two seconds of the original with the same place in the sound, allowing for a codec's delay."""
    wanted, found = original.at(8000)[8000 * start + 1000 :][:16000], sound.at(8000)[8000 * start :][:19000]
    return np.abs(correlate(found, wanted, "valid")).max() / np.linalg.norm(wanted) / np.linalg.norm(found[:16000])


@pytest.mark.parametrize(("extension", "muxer", "codec", "rate"), FAMILIES)
def test_every_family_is_read_whole_and_without_a_warning(voice, extension, muxer, codec, rate):
    sound, warning = read(encoded(muxer, codec, rate, voice.at(rate)), name=f"a.{extension.upper()}")
    assert (sound.rate, warning) == (rate, None)
    assert sound.seconds == pytest.approx(SECONDS, abs=0.3) and likeness(sound, voice) > 0.7


@pytest.mark.parametrize(
    ("container", "subtype", "channels"),
    [
        ("WAV", "PCM_U8", 1),
        ("WAV", "GSM610", 1),
        ("WAV", "MS_ADPCM", 1),
        ("WAV", "DOUBLE", 1),
        ("WAVEX", "PCM_24", 9),
        ("RF64", "PCM_16", 1),
        ("NIST", "ULAW", 3),
        ("NIST", "PCM_16", 1),
        ("AIFF", "PCM_S8", 1),
        ("FLAC", "PCM_24", 8),
        ("OGG", "VORBIS", 8),
        ("IRCAM", "PCM_16", 1),
        ("VOC", "PCM_16", 1),
    ],
)
def test_samples_are_those_that_libsndfile_reads(voice, container, subtype, channels):
    data = saved(np.outer(voice.at(8000)[:32000], np.linspace(1, 0.2, channels)), 8000, container, subtype)
    expected = soundfile.read(io.BytesIO(data), 32000, always_2d=True)[0]
    sound, warning = read(data, channel=0)
    np.testing.assert_allclose(sound.samples[:32000], expected[:, 0], atol=0.01 if subtype == "MS_ADPCM" else 1e-3)
    assert warning is None


def test_amr_for_which_there_is_no_encoder_here():
    frames = (b"\x3c" + np.random.default_rng(number).bytes(31) for number in range(100))
    sound, warning = read(b"#!AMR\n" + b"".join(frames))
    assert (sound.rate, sound.seconds, warning) == (8000, 2, None) and sound.samples.any()


@pytest.mark.parametrize("name", ["a.mp3", "a.ul", "a.sln16", "a"])
def test_contents_win_over_the_extension_and_over_raw(voice, name):
    for data in (encoded("adts", "aac", 16000, voice.samples), saved(voice.samples, 16000)):
        for raw in (None, "alaw:8000"):
            assert likeness(read(data, raw, name)[0], voice) > 0.9


def test_headerless_audio_needs_its_format(voice):
    both = np.column_stack([voice.samples, voice.samples[::-1]])
    pcm = np.rint(both * 32768).astype(">i2").tobytes()
    np.testing.assert_allclose(read(pcm, "s16be:16000:2")[0].samples, voice.samples, atol=1e-4)
    for data in (pcm, np.random.default_rng(0).bytes(100_000), b"<html>Not found</html>"):
        with pytest.raises(PhonolidError, match=r"a\.raw: .*--raw"):
            read(data, name="a.raw")
    for text in ("mulaw", "mp3:8000", "s16le:0", "g722:8000"):
        with pytest.raises(PhonolidError, match=text):
            parse_raw(text)


def test_any_source_gives_the_same_samples(voice, tmp_path):
    # Its index is at its end, so it cannot be decoded as it arrives.
    data, path, pipe = encoded("ipod", "aac", 16000, voice.samples), tmp_path / "a.m4a", tmp_path / "pipe"
    path.write_bytes(data)
    os.mkfifo(pipe)
    writer = threading.Thread(target=pipe.write_bytes, args=[data], daemon=True)
    writer.start()
    just_written = io.BytesIO()
    just_written.write(data)
    with path.open("rb") as file:
        for source in (pipe, data, bytearray(data), just_written, file):
            np.testing.assert_array_equal(read(source)[0].samples, read(path)[0].samples)
        assert not file.closed
    with path.open() as text, pytest.raises(PhonolidError, match="'rb'"):
        read(text)


@pytest.mark.parametrize(
    "shaped",
    [
        lambda pcm: pcm.tolist(),
        lambda pcm: pcm.astype(np.int64),
        lambda pcm: pcm.astype(np.int32),
        lambda pcm: pcm.astype(np.int32) << 8,
        lambda pcm: pcm.astype(np.int32) << 16,
        lambda pcm: (pcm.astype(np.int32) + 32768).astype(np.uint16),
        lambda pcm: pcm[None],
        lambda pcm: np.array([pcm, pcm]),
        lambda pcm: pcm[:, None] / 32768,
    ],
)
def test_samples_of_any_width_and_shape(voice, shaped):
    pcm = np.rint(voice.samples * 32768).astype(np.int16)
    np.testing.assert_array_equal(read(Samples(shaped(pcm), 16000))[0].samples, pcm / 32768)


@pytest.mark.parametrize("samples", [[[1, 2], [3]], np.zeros((100, 100)), np.zeros((2, 2, 2)), ["a"]])
def test_what_is_no_array_of_samples_is_refused(samples):
    with pytest.raises(PhonolidError, match="Expected"):
        Samples(samples, 8000)


@pytest.mark.parametrize("size", [0, 1000, 0x7FFFF000, 0xFFFFFFFF])
def test_a_wav_is_read_whole_whatever_size_its_header_gives(voice, size):
    data = saved(voice.samples, 16000)
    riff = min(size + 36, 0xFFFFFFFF).to_bytes(4, "little")
    sound, warning = read(data[:4] + riff + data[8:40] + size.to_bytes(4, "little") + data[44:])
    np.testing.assert_array_equal(sound.samples, read(data)[0].samples)
    assert warning is None


@pytest.mark.parametrize("tag", [b"LIST" + (5001).to_bytes(4, "little"), b"ID3\4"])
def test_tags_after_a_wavs_samples_are_not_heard(voice, tag):
    assert read(saved(voice.samples, 16000) + tag + np.random.default_rng(0).bytes(5002))[0].seconds == SECONDS


@pytest.mark.parametrize(
    ("muxer", "codec", "rates", "layout_changes"),
    [
        ("mp3", "libmp3lame", (44100, 44100), False),
        ("mp3", "libmp3lame", (44100, 48000), False),
        ("wav", "pcm_s16le", (16000, 8000), False),
        ("ogg", "libopus", (48000, 48000), False),
        ("adts", "aac", (16000, 16000), True),
    ],
)
def test_files_joined_by_cat_are_read_to_the_end(voice, muxer, codec, rates, layout_changes):
    second = np.column_stack([voice.at(rates[1])] * 2) if layout_changes else voice.at(rates[1])
    first = encoded(muxer, codec, rates[0], np.zeros(2 * rates[0]))
    sound, warning = read(first + encoded(muxer, codec, rates[1], second))
    assert sound.seconds == pytest.approx(2 + SECONDS, abs=0.3)
    assert likeness(Sound(sound.samples[2 * sound.rate :], sound.rate), voice) > 0.8
    assert "gains channels at 2." in warning if layout_changes else warning is None


def test_a_picture_in_the_tag_of_a_joined_mp3_is_no_damage(voice):
    tag = b"ID3\3\0\0\0\1\0\0" + np.random.default_rng(0).bytes(1 << 14)
    sound, warning = read(2 * (tag + saved(voice.samples, 16000, "MP3")))
    assert sound.seconds == pytest.approx(2 * SECONDS, abs=0.2) and warning is None


def test_chained_ogg_files_of_different_rates(voice):
    sound, warning = read(saved(voice.samples, 16000, "OGG") + saved(voice.at(8000), 8000, "OGG"))
    assert sound.seconds == pytest.approx(2 * SECONDS, abs=0.2) and warning is None


@pytest.mark.parametrize("container", ["WAV", "RF64", "AIFF", "CAF", "NIST"])
def test_a_file_that_its_recorder_never_closed_is_read_whole(voice, container):
    with soundfile.SoundFile(file := io.BytesIO(), "w", 16000, 1, "PCM_16", format=container) as recorder:
        recorder.write(voice.samples)
        np.testing.assert_allclose(read(file.getvalue())[0].samples, voice.samples, atol=1e-4)


def test_an_mp3_of_variable_rate_with_no_header_is_read_whole(voice):
    loud_then_silent = np.append(voice.samples, np.zeros(20 * 16000))
    data = saved(loud_then_silent, 16000, "MP3")
    assert read(data.replace(b"Xing", b"    ", 1))[0].seconds == pytest.approx(SECONDS + 20, abs=0.2)


DAMAGEABLE = [
    ("wav", "pcm_s16le", {}),
    ("aiff", "pcm_s16be", {}),
    ("flac", "flac", {}),
    ("mp3", "libmp3lame", {}),
    ("ogg", "libopus", {}),
    ("adts", "aac", {}),
    ("webm", "libopus", {}),
    ("ipod", "aac", {"movflags": "frag_keyframe+empty_moov", "frag_duration": "1000000"}),
]


@pytest.mark.parametrize(("muxer", "codec", "options"), DAMAGEABLE)
def test_a_file_that_is_cut_short_is_read_as_far_as_it_goes_and_says_so(voice, muxer, codec, options):
    sound, warning = read(cut_short(encoded(muxer, codec, 16000, voice.samples, **options)))
    assert 0.55 * SECONDS < sound.seconds < 0.75 * SECONDS and likeness(sound, voice) > 0.8
    assert "audio was lost" in warning


@pytest.mark.parametrize(("muxer", "codec"), [("flac", "flac"), ("ogg", "libopus"), ("ipod", "aac")])
def test_what_follows_a_hole_is_read_at_its_own_time(voice, muxer, codec):
    sound, warning = read(with_a_hole(encoded(muxer, codec, 16000, voice.samples)))
    assert sound.seconds == pytest.approx(SECONDS, abs=0.1) and likeness(sound, voice, start=9) > 0.8
    assert "audio was lost to damage at" in warning


def test_wild_time_stamps_do_not_make_hours_of_silence():
    losses = Losses()
    for number in range(1000):
        losses.advance(500.0 * number, 0.02, 1)
    assert losses.seconds < 700 and "more places" in losses.warnings()[0]


@pytest.mark.parametrize("version", [1, 2])
def test_sphere_of_pcm_compressed_with_shorten(voice, version):
    pcm = np.rint(voice.at(8000)[:8000] * 32768).astype(int)
    data = shortened_sphere(pcm[:, None], version=version)
    np.testing.assert_array_equal(read(data)[0].samples * 32768, pcm)
    sound, warning = read(cut_short(data))
    np.testing.assert_array_equal(sound.samples[:4000] * 32768, pcm[:4000])
    assert "audio was lost" in warning


def test_sphere_of_mu_law_compressed_with_shorten():
    ranks = np.random.default_rng(0).integers(-128, 128, (8000, 2))
    codes = np.where(ranks >= 0, 255 - ranks, 128 + ranks).astype(np.uint8)
    expected = soundfile.read(io.BytesIO(codes.tobytes()), samplerate=8000, channels=2, subtype="ULAW", format="RAW")[0]
    data = shortened_sphere(ranks, "ulaw")
    sound, warning = read(data, channel=1)
    np.testing.assert_array_equal(sound.samples, expected[:, 1])
    assert warning is None
    for share in np.linspace(0.5, 0.9, 7):
        sound, warning = read(cut_short(data, share), channel=1)
        assert len(sound.samples) > 8000 * (share - 0.05) and "audio was lost" in warning
        np.testing.assert_array_equal(sound.samples, expected[: len(sound.samples), 1])


def test_the_channels_of_all_sound_tracks_are_numbered_on(voice):
    other = np.resize(speech("Ganz andere Worte stehen auf der zweiten Spur.", "de").samples, len(voice.samples))
    silent = np.zeros((len(other), 2))
    with Recording(encoded("matroska", "aac", 16000, silent, voice.samples, other, voice.samples / 2)) as recording:
        channels = recording.choose_channels(None, 0, recording.seconds, default_detector())
        assert [(channel, recording.track_of(channel)) for channel in channels] == [(2, 1), (3, 2)]


@pytest.mark.parametrize("seed", range(5))
def test_stretches_in_any_order_are_right_and_decode_a_few_times_at_most(seed):
    random, starts = np.random.default_rng(seed), []
    samples = random.standard_normal((5000, 2)).astype(np.float32)

    def blocks():
        starts.append(None)
        return iter(np.split(samples, np.sort(random.integers(5000, size=30))))

    reader = TrackReader(blocks, 2)
    for first, length in random.integers((5500, 600), size=(300, 2)).tolist():
        np.testing.assert_array_equal(reader.read(first, first + length), samples[first : first + length])
    reader.close()
    assert len(starts) <= 5 and reader.length == 5000


@pytest.mark.parametrize("seconds", [0, 299.5, 300, 300.5, 600])
def test_spans_end_with_the_audio(seconds):
    spans = list(Recording(Samples(np.zeros(int(2000 * seconds)), 2000)).spans(0, np.inf))
    assert spans[-1][1] == seconds and len(spans) == max(1, np.ceil(seconds / 300))


def test_a_playlist_is_not_followed(voice, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_audio(tmp_path / "other.wav", voice.samples)
    for text in ("ffconcat version 1.0\nfile other.wav\n", "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\nother.wav\n"):
        with pytest.raises(PhonolidError, match="cannot be read"):
            read(text.encode())


def test_a_flac_that_does_not_state_its_length(voice):
    data = bytearray(saved(voice.samples, 16000, "FLAC"))
    data[22:26] = bytes(4)
    np.testing.assert_allclose(read(data)[0].samples, voice.samples, atol=1e-4)


@pytest.mark.parametrize(("extension", "muxer", "codec", "rate"), [*FAMILIES, ("sph", None, None, 8000)])
def test_damaged_files_are_read_or_refused_and_never_crash(voice, extension, muxer, codec, rate):
    samples, random = voice.at(rate)[: 2 * rate], np.random.default_rng(4)
    whole = encoded(muxer, codec, rate, samples) if muxer else shortened_sphere(np.int64(samples[:, None] * 99), "ulaw")
    for trial in range(20):
        damaged = np.frombuffer(cut_short(whole, random.uniform(0.01, 1)) if trial % 2 else whole, np.uint8).copy()
        damaged[random.integers(len(damaged) if trial % 3 else min(len(damaged), 1100), size=10)] = 255
        try:
            assert np.isfinite(read(damaged.tobytes(), name=f"a.{extension}")[0].samples).all()
        except PhonolidError as error:
            assert f"a.{extension}: cannot be read" in str(error)
