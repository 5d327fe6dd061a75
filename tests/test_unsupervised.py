import numpy as np
import pytest
from helpers import examples, segment, statistics
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import Ridge
from sklearn.metrics import normalized_mutual_info_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import normalize

from phonolid.backends.held_out import HeldOut
from phonolid.backends.out_of_set_training import fit_out_of_set_detector
from phonolid.classifiers.embedding import EmbeddingSettings
from phonolid.classifiers.protocol import TrainingSet
from phonolid.classifiers.supervector import SupervectorSettings
from phonolid.core.gmm import DiagonalGmm
from phonolid.core.pca import PrincipalAxes
from phonolid.corpus.segments import training_sample
from phonolid.extractors.pooling import Pooling
from phonolid.extractors.protocol import ExtractorData
from phonolid.extractors.ubm import UbmSettings
from phonolid.features.frame_format import FrameFormat
from phonolid.features.sdc import ShiftedDeltaSettings
from phonolid.phonotactics.recognisers.asm import AsmSettings, merge_units, state_edges
from phonolid.phonotactics.recognisers.training_data import RecogniserData


def planted(random, sounds=8, width=6):
    """UtteranceFeedbackSettings that string a few steady sounds together, and the sound at each frame."""
    centres = 4 * random.standard_normal((sounds, width))
    truth = [np.repeat(random.permutation(sounds), random.integers(7, 12, sounds)) for _ in range(60)]
    return [(centres[own] + random.standard_normal((len(own), width))).astype(np.float32) for own in truth], truth


@pytest.mark.online
@pytest.mark.parametrize("width", [6, 60])
def test_segment_models_recover_planted_sounds(width, tmp_path):
    features, truth = planted(np.random.default_rng(0), width=width)
    recogniser = AsmSettings(units=12, dimensions=10).fit(
        RecogniserData([segment()] * len(features), features, tmp_path)
    )
    assert len(recogniser.phones) == 12 and (recogniser.projection is None) == (width == 6)
    units = np.concatenate(recogniser.decode(features)) // 3
    assert normalized_mutual_info_score(np.concatenate(truth), units) > 0.75


def test_stretches_are_cut_at_changes_and_then_in_three():
    frames = np.repeat([[0.0], [5.0], [0.0]], [6, 9, 12], axis=0)
    assert state_edges(frames, 5).tolist() == [0, 2, 4, 6, 9, 12, 15, 19, 23, 27]


def test_the_most_alike_units_are_merged():
    states = np.repeat(np.arange(12), 50)
    frames = np.array([0.0, 9.0, 0.2, 20.0])[states // 3, None] + np.random.default_rng(1).standard_normal((600, 1))
    (merged,) = merge_units([frames], [states], 4, 3)
    assert merged[::50].tolist() == [0, 1, 2, 3, 4, 5, 0, 1, 2, 6, 7, 8]


def test_nothing_is_learned_from_dev_rows_or_cuts():
    segments = [segment(end=60.0), segment(split="dev"), segment(role="cut"), segment(end=60.0, role="copy")]
    assert training_sample(segments, 10, 0) == [True, False, False, True]
    assert sum(training_sample(segments, 1, 0)) == 1


def test_projection_whitens_the_strongest_directions():
    frames = np.random.default_rng(2).standard_normal((4000, 4)).astype(np.float32) * [1, 9, 1, 5] + 3
    projection = PrincipalAxes.of(np.split(frames, 40)).whitening(2)
    np.testing.assert_allclose(np.cov(projection.apply(frames).T), np.eye(2), atol=0.01)
    assert np.abs(projection.weights).argmax(axis=0).tolist() == [3, 1]


def test_shifted_deltas_by_hand():
    squares = (np.arange(12.0) ** 2)[:, None]
    shifted = ShiftedDeltaSettings(cepstra=1, reach=1, shift=3, blocks=2).prepare().apply(squares)
    np.testing.assert_allclose(shifted[2] / shifted[1], [4 / 1, (9 - 1) / (4 - 0), (36 - 16) / (25 - 9)])


def test_a_mixture_is_fitted_as_scikit_learn_fits_it():
    random = np.random.default_rng(0)
    frames = (random.standard_normal((3000, 5)) + 3 * random.integers(3, size=(3000, 1))).astype(np.float32)
    first = np.random.default_rng(0).permutation(frames)[:4]
    start = {"means_init": first, "weights_init": [0.25] * 4, "precisions_init": [1 / (frames.var(axis=0) + 0.01)] * 4}
    with pytest.warns(ConvergenceWarning):
        theirs = GaussianMixture(4, covariance_type="diag", reg_covar=0.01, max_iter=8, tol=0, **start).fit(frames)
    ours = DiagonalGmm.fit(frames, 4, 0.01)
    for own, expected in zip(dict(ours).values(), (theirs.weights_, theirs.means_, theirs.covariances_), strict=True):
        np.testing.assert_allclose(own, expected, atol=2e-3)


@pytest.mark.parametrize("segments", [12, 400])
def test_the_supervector_classifier_is_scikit_learns_ridge_regression(segments):
    random, labels = np.random.default_rng(segments), np.arange(segments) % 3
    deviations = random.standard_normal((segments, 40)) + labels[:, None]
    counts = statistics(np.hstack([np.ones((segments, 4)), deviations]), [(4, 40)])
    vectors = normalize(deviations - deviations.mean(axis=0))
    expected = Ridge(0.5).fit(vectors, np.eye(3)[labels]).predict(vectors)
    found = SupervectorSettings(ridge=0.5).fit(examples(counts, labels)).apply(counts)
    np.testing.assert_allclose(found[:, 0], expected, atol=2e-3)


def test_supervector_sums_agree_with_scikit_learns_posteriors():
    features, _ = planted(np.random.default_rng(3))
    ubm = UbmSettings(deltas={"cepstra": 3, "blocks": 1}, gaussians=4, acoustic_scale=1).fit(ExtractorData(features))
    gmm = GaussianMixture(4, covariance_type="diag")
    gmm.weights_, gmm.means_, gmm.precisions_cholesky_ = ubm.gmm.weights, ubm.gmm.means, ubm.gmm.variances**-0.5
    frames = ubm.shifted_deltas.apply(features[0])
    posteriors = gmm.predict_proba(frames)
    deviations = np.einsum("tg,tgd->gd", posteriors, (frames[:, None] - ubm.gmm.means) / np.sqrt(ubm.gmm.variances))
    statistics = ubm.apply([features[0], features[0][:0]], FrameFormat(width=6, rate=100))
    np.testing.assert_allclose(statistics.matrix.toarray()[0], np.append(posteriors.sum(axis=0), deviations), atol=1e-3)
    assert statistics.seconds.tolist() == [len(frames) / 100, 0]


@pytest.mark.parametrize("rank", [None, 1, 99])
def test_the_embedding_sees_through_what_varies_within_a_language(rank):
    random = np.random.default_rng(4)
    labels = np.arange(600) % 3
    vectors = (
        np.eye(8)[labels] + 0.2 * random.standard_normal((600, 8)) + random.standard_normal((600, 1)) * np.arange(1, 9)
    )
    statistics = Pooling().apply((np.tile(vector, (3, 1)) for vector in vectors), FrameFormat(width=8, rate=50))
    first, second = np.arange(300), np.arange(300, 600)
    classifier = EmbeddingSettings(shrinkage=0.001, rank=rank).fit(
        TrainingSet(statistics.rows(first), labels[first], labels[first])
    )
    assert (classifier.apply(statistics.rows(second))[:, 0].argmax(axis=1) == labels[second]).mean() > 0.95


def test_rejection_spares_known_languages_at_every_duration():
    def simulated(seed, known, segments=4000):
        random = np.random.default_rng(seed)
        labels, seconds = random.integers(4, size=segments), np.exp(random.uniform(0, 2, segments))
        scores = known * (3 + 2 * np.log(seconds))[:, None] * np.eye(4)[labels] + random.standard_normal((segments, 4))
        return HeldOut(scores[:, None], seconds, labels, np.arange(segments))

    rejection = fit_out_of_set_detector(simulated(0, True), speakers_known=True, backgrounds=np.zeros(1, bool))
    known, unknown = simulated(1, True), simulated(2, False)
    for rows in (known.seconds < 2, known.seconds > 4):
        assert 0.02 < rejection.apply(known.scores, known.seconds)[rows].mean() < 0.065
    assert rejection.apply(unknown.scores, unknown.seconds).mean() > 0.85
    assert (
        fit_out_of_set_detector(simulated(0, True, segments=30), speakers_known=True, backgrounds=np.zeros(1, bool))
        is None
    )
    cautious = fit_out_of_set_detector(simulated(0, True), speakers_known=False, backgrounds=np.zeros(1, bool))
    assert 0.01 < cautious.apply(known.scores, known.seconds).mean() < 0.03


@pytest.mark.parametrize("seed", range(3))
def test_rejection_spares_short_speech_when_chunks_and_cuts_come_in_a_cycle(seed):
    random, labels = np.random.default_rng(seed), np.arange(10_200) // 3 % 4
    seconds = np.tile([15.0, 1, 3], 3400) * random.uniform(0.95, 1, 10_200)
    scores = (3 + np.log(seconds))[:, None] * np.eye(4)[labels] + random.standard_normal((10_200, 4))
    held_out = HeldOut(scores[:, None], seconds, labels, np.arange(10_200) // 30)
    refused = fit_out_of_set_detector(held_out, speakers_known=True, backgrounds=np.zeros(1, bool)).apply(
        held_out.scores, seconds
    )
    np.testing.assert_allclose(refused.reshape(-1, 3).mean(axis=0), 0.04, atol=0.017)
