import kaldi_native_fbank as knf
import numpy as np
import pytest
from helpers import frames_of, speech, write_audio, write_container

from phonolid.audio.augmentation import add_noise, augment, telephone
from phonolid.audio.recording import Recording
from phonolid.audio.sound import Sound
from phonolid.audio.speech.energy import EnergyDetectorSettings
from phonolid.audio.speech.learned import default_detector
from phonolid.errors import PhonolidError
from phonolid.features.frame_format import FrameFormat
from phonolid.features.mel import kaldi_mel_filters, slaney_mel_filters
from phonolid.features.mfcc import Mfcc, MfccSettings
from phonolid.features.stored import StoredSource
from phonolid.kaldi.archives import read_matrices
from phonolid.kaldi.programs import run
from tools.non_speech import KINDS, RATE, non_speech


def whole(path, channel=0):
    with Recording(path) as recording:
        return recording.sound(channel, 0, recording.seconds)


@pytest.mark.online
@pytest.mark.parametrize("rate", [8000, 16000])
def test_features_agree_with_kaldis_programs(rate, tmp_path):
    write_audio(tmp_path / "a.wav", speech(rate=rate).samples, rate=rate, subtype="PCM_16")
    (tmp_path / "wav.scp").write_text("a a.wav\n")
    source = MfccSettings(sample_rate=rate).prepare()
    options = f"--sample-frequency={rate} --dither=0 --low-freq={source.low_hz}"
    cepstra = run(f"compute-mfcc-feats {options} scp:wav.scp ark:-", tmp_path)
    run("add-deltas ark:- ark:feats.ark", tmp_path, cepstra)
    (expected,) = read_matrices(tmp_path / "feats.ark")
    assert expected.shape[1] == 39
    np.testing.assert_allclose(source.all_frames(whole(tmp_path / "a.wav")), expected, atol=2e-3)


@pytest.mark.parametrize(
    ("name", "rate", "subtype", "tolerance"),
    [
        ("a.wav", 44100, "PCM_24", 0.01),
        ("a.wav", 16000, "FLOAT", 0.01),
        ("a.flac", 48000, "PCM_16", 0.01),
        ("a.nist", 8000, "ULAW", 0.05),
        ("a.ogg", 22050, "VORBIS", 0.3),
    ],
)
def test_any_format_and_rate_gives_the_same_samples(name, rate, subtype, tolerance, tmp_path):
    sound = speech()
    read = whole(write_audio(tmp_path / name, sound.at(rate), rate=rate, subtype=subtype)).at(8000)
    assert np.std(read[:30000] - sound.at(8000)[:30000]) < tolerance * np.std(sound.samples)


def test_level_does_not_change_the_frames():
    sound = speech()
    frames = frames_of(MfccSettings(), sound)
    np.testing.assert_allclose(frames.mean(axis=0), 0, atol=1e-4)
    np.testing.assert_allclose(frames.std(axis=0), 1, atol=1e-4)
    np.testing.assert_allclose(frames_of(MfccSettings(), Sound(sound.samples / 32, sound.rate)), frames, atol=1e-2)
    assert frames_of(MfccSettings(normalise="mean"), sound).std(axis=0).max() > 5


@pytest.mark.parametrize(
    ("second", "expected"),
    [("other", [0, 1]), ("copy", [0]), ("inverted", [0]), ("silent", [0]), ("hum", [0]), ("only", [1])],
)
def test_only_channels_that_differ_count_and_none_are_mixed(second, expected, tmp_path):
    first = speech().samples[:40000]
    other = speech("Ganz andere Worte stehen auf der zweiten Spur dieser Aufnahme.", "de").samples[:40000]
    channels = {
        "other": (first, other),
        "copy": (first, first / 2),
        "inverted": (first, -first),
        "silent": (first, 0 * first),
        "hum": (first, 0.1 * np.sin(np.arange(40000) / 50)),
        "only": (0 * first, other),
    }[second]
    path = write_audio(tmp_path / "a.wav", *channels, subtype="FLOAT")
    with Recording(path) as recording:
        assert recording.choose_channels(None, 0, recording.seconds, default_detector()) == expected
    np.testing.assert_allclose(whole(path, 1).samples, channels[1], atol=1e-7)


@pytest.mark.parametrize("detector", [EnergyDetectorSettings().prepare(), default_detector()])
def test_speech_is_found_between_stretches_of_noise(detector):
    sound = speech()
    quiet = np.zeros(3 * sound.rate, np.float32)
    padded = add_noise(Sound(np.concatenate([quiet, sound.samples, quiet]), sound.rate), 20, np.random.default_rng(1))
    flags = detector.detect(padded)
    assert not flags[:270].any() and not flags[-270:].any()
    assert flags[300:-300].mean() > 0.85


@pytest.mark.parametrize("samples", [np.zeros(0), np.zeros(100), np.zeros(16000), np.full(16000, 0.3)])
def test_silence_has_no_frames(samples):
    assert frames_of(MfccSettings(), Sound(samples.astype(np.float32), 16000)).shape == (0, 39)


def test_bad_audio_is_named(tmp_path):
    (tmp_path / "text.wav").write_text("not audio")
    write_audio(tmp_path / "nan.wav", np.array([0, np.nan, 0]), subtype="FLOAT")
    for name, cause in [("text.wav", "cannot be read"), ("nan.wav", "NaN"), ("none.wav", "no such file")]:
        with pytest.raises(PhonolidError, match=f"{name}: .*{cause}"):
            whole(tmp_path / name)


def test_effects_do_what_they_say():
    time = np.arange(16000) / 16000
    tones = Sound(sum(np.sin(2 * np.pi * hz * time) for hz in (100, 1000)).astype(np.float32), 16000)
    spectrum = np.abs(np.fft.rfft(telephone(tones).samples))
    assert spectrum[100] < spectrum[1000] / 30
    noise = add_noise(tones, 10, np.random.default_rng(0)).samples - tones.samples
    assert 20 * np.log10(tones.samples.std() / noise.std()) == pytest.approx(10, abs=0.01)
    assert augment(tones, "fast", None).seconds == pytest.approx(1 / 1.08)


@pytest.mark.parametrize("kind", list(KINDS))
def test_the_learned_detector_passes_over_what_is_not_speech(kind):
    random = np.random.default_rng(2)
    found = [default_detector().detect(Sound(non_speech(kind, 10, random), RATE)).any() for _ in range(10)]
    assert not any(found)


def test_a_container_is_read_alike_in_any_order(tmp_path):
    original = speech().samples
    path = write_container(tmp_path / "a.m4a", original, 16000, "aac")
    samples = whole(path).samples
    assert np.corrcoef(samples[:60000], original[:60000])[0, 1] > 0.95
    with Recording(path) as recording:
        for start in (2, 3, 0, 1, 0.5):
            expected = samples[int(16000 * start) :][:16000]
            np.testing.assert_array_equal(recording.sound(0, start, start + 1).samples, expected)


def test_a_noisy_copy_is_as_noisy_at_any_rate():
    def noise_level(rate):
        clean = Sound(speech().at(rate), rate)
        return np.std(augment(clean, "noise", np.random.default_rng(3)).at(8000)[:9999] - clean.at(8000)[:9999])

    assert noise_level(48000) == pytest.approx(noise_level(16000), rel=0.05)


@pytest.mark.parametrize(
    ("rate", "bands", "low_hz", "slaney"),
    [(8000, 23, 120, False), (4000, 23, 0, False), (44200, 23, 20, False), (16000, 80, 0, True), (16000, 128, 0, True)],
)
def test_mel_filters_are_kaldis(rate, bands, low_hz, slaney):
    options, framing = knf.MelBanksOptions(), knf.FrameExtractionOptions()
    options.num_bins, options.low_freq, options.is_librosa = bands, low_hz, slaney
    framing.samp_freq, framing.round_to_power_of_two = rate, not slaney
    ours = slaney_mel_filters(rate, bands) if slaney else kaldi_mel_filters(rate, bands, low_hz)
    np.testing.assert_allclose(ours, knf.MelBanks(options, framing).get_matrix().T, atol=1e-6)


def test_frames_of_another_width_than_was_declared_are_refused(monkeypatch):
    monkeypatch.setattr(Mfcc, "frame_format", FrameFormat(width=13, rate=100))
    with pytest.raises(PhonolidError, match=r"mfcc gave the shape \(\d+, 39\), but .* 13 wide"):
        StoredSource(default_detector(), MfccSettings().prepare()).frames(speech())


@pytest.mark.parametrize("rate", [8000, 44100])
@pytest.mark.parametrize("augmentation", ["room", "codec", "mixed"])
def test_rooms_and_codecs_change_speech_but_keep_its_course(augmentation, rate):
    def loudness(sound):
        return np.log(np.std(sound.at(8000)[:24000].reshape(-1, 800), axis=1) + 0.1 * sound.samples.std())

    clean = speech(rate=rate)
    for seed in range(12):
        copy, again = (augment(clean, augmentation, np.random.default_rng(seed)) for _ in range(2))
        np.testing.assert_array_equal(copy.samples, again.samples)
        assert copy.seconds == pytest.approx(clean.seconds, abs=0.2)
        assert np.std(copy.at(8000)[:24000] - clean.at(8000)[:24000]) > 0.05 * clean.samples.std()
        assert np.corrcoef(loudness(copy), loudness(clean))[0, 1] > 0.2
