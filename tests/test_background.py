"""A model's own classes beside the world's languages, on a world whose scores can be worked out by hand."""

import numpy as np
import pytest
from scipy.special import logsumexp

from phonolid.backends.calibration import Calibration
from phonolid.backends.held_out import HeldOut
from phonolid.backends.logistic import needs_offsets
from phonolid.backends.out_of_set_training import admitting, detector_of_doubt, fit_out_of_set_detector
from phonolid.classifiers.background import Background
from phonolid.classifiers.decoder import DecoderClassifier
from phonolid.classifiers.embedding import Embedding
from phonolid.classifiers.protocol import TrainingSet
from phonolid.classifiers.world import World
from phonolid.core.statistics import Statistics
from phonolid.corpus.world import as_known

NAMES = {"de": "German", "es": "Spanish", "it": "Italian", "pt": "Portuguese"}
PRIORS = np.array([0.4, 0.3, 0.2, 0.1])
SCALE = 10
AXES = np.eye(6)
GERMAN, SPANISH, ITALIAN, PORTUGUESE, NEW, _ = AXES
COSINES = Embedding.untrained(6, 4).replaced(directions=AXES[:4])
WORLD = World(
    languages=tuple(NAMES),
    names=NAMES,
    log_priors=np.log(PRIORS),
    frames=COSINES,
    decoder=DecoderClassifier(states=Embedding.untrained(1, 4), tokens=np.array([0, 1, 2, -1])),
    calibration=Calibration(
        scales=np.array([[SCALE, 0, 0, 0, 0], [0] * 5]), offsets=np.zeros((2, 4)), seconds_range=(1, 10)
    ),
)


def heard(*vectors):
    pooled = Statistics.of_sums([50 * np.append(1, vector) for vector in vectors], (1, 6), 50)
    decoded = Statistics.of_sums([50 * np.array([1, 1, -1, -1, -1])] * len(vectors), (1, 4), 50)
    return Statistics.side_by_side([pooled, decoded])


def background(**speech):
    vectors = [vector for of_class in speech.values() for vector in of_class]
    labels = np.repeat(np.arange(len(speech)), [len(of_class) for of_class in speech.values()])
    training = TrainingSet(heard(*vectors), labels, np.arange(len(labels)), classes=list(speech))
    return Background.of(WORLD).extended(training, np.ones(len(speech)))


def test_coverage_is_found_from_the_audio_whatever_the_label_says():
    fitted = background(it=[GERMAN] * 5, iberian=[SPANISH] * 4 + [PORTUGUESE], new=[NEW + 0.05 * ITALIAN] * 5)
    assert [fitted.covered(label) for label in range(3)] == [["de"], ["es", "pt"], []]
    assert fitted.world.decoder.tokens.tolist() == [0, 1, 2, -1, 0, 1, -1]


def test_a_few_wrong_labels_cover_nothing_but_a_name_needs_less_proof():
    speech = [SPANISH] * 11 + [PORTUGUESE]
    assert background(calls=speech, de=[GERMAN]).covered(0) == ["es"]
    assert background(PORTUGUESE=speech, de=[GERMAN]).covered(0) == ["es", "pt"]


def test_a_score_is_the_odds_against_the_uncovered_languages_by_their_priors():
    fitted = background(a=[GERMAN], b=[NEW + 0.05 * ITALIAN])
    vector = np.array([0.5, 0.1, 0.7, 0.2, 0.4, 0.2])
    cosines = vector / np.linalg.norm(vector)
    own = (NEW + 0.05 * ITALIAN) / np.hypot(1, 0.05) @ cosines
    others = logsumexp(SCALE * cosines[1:4], b=PRIORS[1:] / PRIORS[1:].sum())
    expected = [np.log(2) + SCALE * cosines[0] - others, SCALE * own - others]
    with_own_speech, without = fitted.apply(heard(vector))[0]
    assert with_own_speech == pytest.approx(expected, abs=1e-4)
    assert without == pytest.approx([SCALE * cosines[0] - others, SCALE * own - others], abs=1e-4)


def test_with_whispers_scores_alone_a_class_covers_most_of_its_speech_though_no_language_is_sure():
    only_whisper = WORLD.calibration.replaced(scales=np.array([[0.0, 0, 1, 0, 0], [0] * 5]))
    world = WORLD.replaced(calibration=only_whisper, log_priors=np.log([0.35, 0.33, 0.31, 0.01]))
    training = TrainingSet(heard(NEW, NEW), np.zeros(2, int), np.arange(2), classes=["new"])
    assert Background.of(world).extended(training, np.ones(1)).covered(0) == ["de", "es", "it"]


def test_scores_stay_finite_where_every_language_is_covered():
    fitted = background(a=[GERMAN, SPANISH], b=[ITALIAN, PORTUGUESE])
    assert fitted.covers.any(axis=0).all() and np.isfinite(fitted.apply(heard(NEW, GERMAN))).all()


def test_more_speech_turns_a_direction_by_its_share_and_leaves_the_others():
    more = TrainingSet(heard(NEW, 3 * AXES[5]).tokenizer(0), np.array([1, 4]), np.arange(2), classes="abcde")
    directions = COSINES.extended(more, np.array([1, 0.25, 1, 1, 1])).directions
    expected = [GERMAN, (3 * SPANISH + NEW) / np.sqrt(10), ITALIAN, PORTUGUESE, AXES[5]]
    np.testing.assert_allclose(directions, expected, atol=1e-6)


def held_out(odds):
    scores = np.zeros((len(odds), 2, 2))
    scores[:, 1] = np.asarray(odds)[:, None]
    seconds = np.random.default_rng(0).uniform(1, 10, len(odds))
    return HeldOut(scores, seconds, np.arange(len(odds)) % 2, np.arange(len(odds)))


def refused(detector, odds):
    rows = held_out(odds)
    return detector.apply(rows.scores, rows.seconds)


@pytest.mark.parametrize("segments", [8, 2000])
def test_with_a_background_clean_training_speech_does_not_make_a_model_refuse_rough_speech(segments):
    clean = held_out(np.random.default_rng(1).normal(30, 2, segments))
    detector = fit_out_of_set_detector(clean, True, np.array([False, True]))
    assert refused(detector, [-10, 5, 30]).tolist() == [True, False, False]


@pytest.mark.parametrize("segments", [8, 2000])
def test_classes_that_the_world_hardly_knows_are_not_refused_for_that(segments):
    odds = np.random.default_rng(1).normal(-8, 2, segments)
    assert refused(fit_out_of_set_detector(held_out(odds), True, np.array([False, True])), odds).mean() < 0.05


def test_added_speech_only_ever_lowers_the_threshold():
    detector = detector_of_doubt(np.array([False, True]))
    low = np.random.default_rng(1).normal(-8, 2, 2000)
    assert 0.03 < refused(admitting(detector, held_out(low), True), low).mean() < 0.05
    assert np.array_equal(admitting(detector, held_out(low + 50), True).threshold, detector.threshold)


@pytest.mark.parametrize(("bias", "needed"), [(0, False), (3, True)])
def test_offsets_are_kept_only_for_a_class_that_is_scored_unfairly(bias, needed):
    random = np.random.default_rng(0)
    labels = np.arange(600) % 3
    scores = 2 * np.eye(3)[labels] + random.normal(size=(600, 3)) + [bias, 0, 0]
    assert needs_offsets(HeldOut(scores[:, None], random.uniform(1, 10, 600), labels, np.arange(600))) == needed


def test_a_language_is_known_by_code_or_name_in_any_case():
    labels = ["DE", "german", "deu", "ger", "Spanish.Chile", "es.mx", "help desk"]
    assert list(as_known(labels, ["de", "es.MX"], NAMES).values()) == [*["de"] * 4, "es.Chile", "es.MX", "help desk"]
    assert as_known(["DE", "german"], ["de", "es"], {}) == {"DE": "de", "german": "german"}
