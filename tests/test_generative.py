"""N-gram models, adapted GMMs, durations, pitch and i-vectors."""

import numpy as np
import pytest
from helpers import examples, segment, speech, statistics, write_audio
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import norm

from phonolid.audio.sound import Sound
from phonolid.audio.speech.learned import default_detector
from phonolid.classifiers.adapted import AdaptedSettings
from phonolid.classifiers.lm_training import LmSettings, least_perplexity, log_probabilities
from phonolid.classifiers.regression import RegressionSettings
from phonolid.core.gmm import DiagonalGmm
from phonolid.corpus.genders import find_genders
from phonolid.extractors.durations import DurationSettings, log_durations
from phonolid.extractors.ivector import IvectorSettings
from phonolid.extractors.protocol import ExtractorData
from phonolid.extractors.ubm import Ubm
from phonolid.features.frame_format import FrameFormat
from phonolid.features.mfcc import MfccSettings
from phonolid.features.pitch import PitchFlux, voiced_pitches
from phonolid.kaldi.archives import read_matrices, vector_entries
from phonolid.kaldi.programs import run
from phonolid.phonotactics.recognisers.recogniser import Recogniser


def test_an_interpolated_bigram_model_by_hand():
    # The first class said a a a b, and the second b b.
    counts = statistics([[3, 1, 2, 1, 0, 0], [0, 2, 0, 0, 0, 1]], [[2, 4]])
    query = statistics([[1, 2, 0, 1, 0, 1]], [[2, 4]])
    # For a b b. A history that a class never had falls back on its unigrams.
    first = np.log([0.1 / 2 + 0.3 / 4 + 0.6 / 3, 0.1 / 2 + 0.9 / 4]).mean()
    second = np.log(0.1 / 2 + 0.9)
    plain, normalised = (
        LmSettings(weights=(1, 3, 6), normalise=normalise).fit(examples(counts, [0, 1])).apply(query)[0, 0]
        for normalise in (False, True)
    )
    np.testing.assert_allclose(plain, [first, second], rtol=1e-5)
    np.testing.assert_allclose(normalised, [first - second, second - first], rtol=1e-5)


def test_trigram_models_sum_to_one_and_em_finds_the_least_perplexity():
    random = np.random.default_rng(0)
    truth = random.dirichlet(np.ones(64), 2).reshape(2, 16, 4)
    trigrams, held_out = random.poisson(60 * truth).astype(float), random.poisson(900 * truth)
    tables = [trigrams.sum(axis=1, keepdims=True), trigrams.reshape(2, 4, 4, 4).sum(axis=1), trigrams]

    def cost(weights):
        return -np.sum(log_probabilities(tables, weights).T * held_out.reshape(2, -1)) / held_out.sum()

    weights = least_perplexity(tables, held_out)
    np.testing.assert_allclose(np.exp(log_probabilities(tables, weights)).reshape(16, 4, 2).sum(axis=1), 1, rtol=1e-5)
    best = minimize(lambda logs: cost(softmax(logs)), np.zeros(4), method="Nelder-Mead").fun
    assert cost(weights) < best + 1e-3 < cost(np.ones(4))


def test_adapted_scores_are_likelihood_ratios_of_map_models():
    random = np.random.default_rng(0)
    centres = np.array([[-30.0], [30]])
    gmm = DiagonalGmm(weights=np.full(2, 0.5), means=centres, variances=np.full((2, 1), 4.0))
    ubm = Ubm(shifted_deltas=None, centred=False, gmm=gmm, acoustic_scale=1)
    labels, female = np.array([0, 0, 1, 1]), np.array([False, True, False, True])
    clips = [centres[(random.random(40) < n / 6).astype(int)] + random.normal(n / 2, 2, (40, 1)) for n in range(1, 6)]
    counts = ubm.apply(clips, FrameFormat(width=1, rate=100))
    scores = AdaptedSettings(relevance=5).fit(examples(counts.rows(np.arange(4)), labels, female)).apply(counts)[4]

    def adapt(model, *numbers):
        frames = np.concatenate([clips[n] for n in numbers])
        sides = [frames[frames < 0], frames[frames > 0]]
        weights = [(len(own) + 10 * weight) / (len(frames) + 10) for own, weight in zip(sides, model[0], strict=True)]
        return weights, [(own.sum() + 5 * mean) / (len(own) + 5) for own, mean in zip(sides, model[1], strict=True)]

    def likelihood(model):
        return np.log(norm.pdf(clips[4], model[1], 2) @ model[0]).mean()

    background = adapt(([0.5, 0.5], [-30, 30]), 0, 1, 2, 3)
    second = adapt(background, 2, 3)
    assert scores[0, 1] == pytest.approx(likelihood(second) - likelihood(background), abs=1e-4)
    assert scores[2, 1] == pytest.approx(likelihood(adapt(second, 3)) - likelihood(adapt(background, 1, 3)), abs=1e-4)


def test_state_durations_by_hand():
    states = np.repeat([3, 4, 5, 0, 1, 2, 3, 4, 5], [1, 2, 3, 4, 1, 1, 2, 2, 5])
    found = {phone: np.exp(logs).round().tolist() for phone, logs in log_durations(states)}
    assert found == {0: [[4, 1, 1]], 1: [[1, 2, 3], [2, 2, 5]]}
    assert not list(log_durations(states[:0]))


def test_durations_tell_languages_that_differ_in_nothing_else():
    random, labels = np.random.default_rng(0), np.arange(60) % 2
    recogniser = Recogniser.linear("abc", np.full((3, 3), 0.5), 50 * np.eye(9), np.zeros(9), 1)

    def clip(long_phone):
        states = (3 * random.integers(2, size=(20, 1)) + np.arange(3)).ravel()
        return np.eye(9, dtype=np.float32)[np.repeat(states, 1 + random.poisson(1 + 2 * (states // 3 == long_phone)))]

    clips = list(map(clip, labels))
    counts = (
        DurationSettings(gaussians=2).fit(ExtractorData(clips, recogniser)).apply(clips, FrameFormat(width=9, rate=100))
    )
    fitted = AdaptedSettings().fit(examples(counts.rows(np.arange(30)), labels[:30]))
    assert (fitted.apply(counts)[30:, 0].argmax(axis=1) == labels[30:]).all()


def glide(first_hz, last_hz):
    periods = np.linspace(8000 / first_hz, 8000 / last_hz, 2400)
    phases = 2 * np.pi * np.cumsum(1 / periods)
    samples = sum(np.sin(k * phases) / k for k in range(1, 9)) / 4
    return Sound(samples.astype(np.float32), 8000)


@pytest.mark.parametrize(("first", "last", "peak"), [(100, 100, 5), (8000 / 70, 8000 / 130, 7), (8000 / 130, 80, 4)])
def test_pitch_flux_peaks_at_the_change_of_period(first, last, peak):
    assert PitchFlux().frames(glide(first, last), np.arange(30) < 26)[3:].mean(axis=0).argmax() == peak


@pytest.mark.online
@pytest.mark.parametrize(
    ("voice", "female"), [("en-us+m3", False), ("de+m1", False), ("en-us+f2", True), ("es+f4", True)]
)
def test_pitch_agrees_with_kaldis_tracker_and_gives_the_gender(voice, female, tmp_path):
    sound = speech(voice=voice, rate=8000)
    path = write_audio(tmp_path / "a.wav", sound.samples, rate=8000)
    run("compute-kaldi-pitch-feats --sample-frequency=8000 scp:- ark:pitch", tmp_path, b"a a.wav\n")
    periodicity, hz = next(read_matrices(tmp_path / "pitch")).T
    assert np.median(voiced_pitches(sound, sound.speech(default_detector()))) == pytest.approx(
        np.median(hz[periodicity > 0.8]), rel=0.1
    )
    unknown = segment(path, end=sound.seconds)
    copy, stated = unknown.model_copy(update={"effect": "faster"}), segment("gone.wav", gender="Female")
    assert find_genders([stated, unknown, copy]) == [(True, False), (female, True), (female, True)]


@pytest.mark.online
def test_ivectors_separate_classes_and_do_not_depend_on_their_batch():
    random, labels = np.random.default_rng(0), np.arange(80) % 2
    clips = [random.normal(0.4 * label * np.eye(39)[0], 1, (200, 39)).astype(np.float32) for label in labels]
    extractor = IvectorSettings(gaussians=4, dimensions=5, iterations=3).fit(ExtractorData(clips[:40]))
    counts = extractor.apply([*clips, clips[0][:0]], MfccSettings().prepare().frame_format)
    np.testing.assert_array_equal(
        extractor.apply(clips[7:8], MfccSettings().prepare().frame_format).matrix.toarray(), counts.matrix[7].toarray()
    )
    assert counts.seconds[-2:].tolist() == [2, 0]
    scores = RegressionSettings().fit(examples(counts.rows(np.arange(40)), labels[:40])).apply(counts)
    assert np.mean(scores[40:80, 0].argmax(axis=1) == labels[40:]) > 0.9 and np.isfinite(scores).all()


@pytest.mark.online
def test_kaldi_reads_our_vectors(tmp_path):
    text = run("copy-vector ark:- ark,t:-", tmp_path, vector_entries(np.array([[1, 2.5], [3, 4]])))
    assert text.split() == b"0 [ 1 2.5 ] 1 [ 3 4 ]".split()
