from dataclasses import replace

import numpy as np
import pytest
from scipy.special import log_softmax, softmax
from scipy.stats import binomtest, multivariate_normal

from phonolid.backends.gmm_training import GmmBackendSettings
from phonolid.backends.held_out import HeldOut
from phonolid.backends.logistic import (
    AverageSettings,
    CautiousSettings,
    LogisticSettings,
    calibrate,
    near_uniform_calibration,
)
from phonolid.backends.training import BackendTree
from phonolid.core.gmm import FullGmm
from phonolid.evaluation.accuracy import HeldOutAccuracy, wilson_interval


def simulated(seed, segments, shares=(1, 1, 1), noises=(1.0,)):
    """Scores whose true log-likelihoods are known, under a wrong scale and offset."""
    random = np.random.default_rng(seed)
    labels = random.choice(3, segments, p=np.divide(shares, sum(shares)))
    seconds = np.exp(random.uniform(0, 2, segments))
    variances = np.square(noises)[:, None] / (1 + np.log(seconds))[:, None, None]
    evidence = np.eye(3)[labels][:, None] + np.sqrt(variances) * random.standard_normal((segments, len(noises), 3))
    return HeldOut(0.1 * evidence + [0.3, 0, -0.2], seconds, labels, np.arange(segments)), (evidence / variances).sum(
        axis=1
    )


def cost(log_likelihoods, labels):
    return -log_softmax(log_likelihoods, axis=1)[np.arange(len(labels)), labels].mean()


@pytest.mark.parametrize("settings", [LogisticSettings(), AverageSettings(), GmmBackendSettings(most_gaussians=2)])
def test_back_ends_recover_the_likelihoods_whatever_the_shares_of_the_classes(settings):
    backend = settings.fit(simulated(0, 4000, shares=(8, 1, 3))[0]).backend
    test, truth = simulated(1, 4000)
    fitted = backend.apply(test.scores, test.seconds)
    assert cost(fitted, test.labels) < cost(truth, test.labels) + 0.02
    confidence, accuracy = softmax(fitted, axis=1).max(axis=1), fitted.argmax(axis=1) == test.labels
    for rows in (test.seconds < 2, test.seconds > 4):
        assert confidence[rows].mean() == pytest.approx(accuracy[rows].mean(), abs=0.04)


def test_logistic_discounts_a_noisy_classifier_and_the_average_does_not():
    held_out, _ = simulated(2, 3000, noises=(1, 3))
    logistic, average = (
        settings.calibration(held_out).scales[0] for settings in (LogisticSettings(), AverageSettings())
    )
    assert logistic[0] / logistic[1] == pytest.approx(9, rel=0.35)
    assert average[0] == average[1]


def test_scores_with_no_error_do_not_give_certainty():
    held_out, _ = simulated(3, 30, noises=(0.01,))
    probabilities = softmax(LogisticSettings().calibration(held_out).apply(held_out.scores, held_out.seconds), axis=1)
    assert 0.9 < probabilities.max(axis=1).mean() < 0.9999


def test_gmm_likelihoods_agree_with_scipy():
    random = np.random.default_rng(4)
    roots, means, vectors = (
        random.standard_normal((2, 3, 3)),
        random.standard_normal((2, 3)),
        random.standard_normal((9, 3)),
    )
    gmm = FullGmm(weights=[0.3, 0.7], means=means, covariances=roots @ roots.transpose(0, 2, 1) + np.eye(3))
    parts = zip(gmm.weights, gmm.means, gmm.covariances, strict=True)
    density = sum(weight * multivariate_normal(mean, covariance).pdf(vectors) for weight, mean, covariance in parts)
    np.testing.assert_allclose(gmm.log_likelihoods(vectors), np.log(density) + 1.5 * np.log(2 * np.pi))


@pytest.mark.parametrize(("segments", "grows"), [(30, False), (1000, True)])
def test_gmms_are_sized_to_the_data(segments, grows):
    random = np.random.default_rng(5)
    corners = random.choice([-1.0, 1.0], (segments, 2))
    labels = (corners.prod(axis=1) > 0).astype(int)
    scores = (corners + 0.2 * random.standard_normal(corners.shape))[:, None]
    backend = GmmBackendSettings().fit(HeldOut(scores, np.ones(segments), labels, labels)).backend
    own, others = backend.pairs[0]
    assert np.array_equal(own.covariances, others.covariances) != grows
    assert ((backend.apply(scores, np.ones(segments)).argmax(axis=1) == labels).mean() > 0.95) == grows


def two_views(seed, segments=3000):
    """Two classifiers with independent noise, the second with its classes' scores in the wrong columns."""
    random = np.random.default_rng(seed)
    labels = np.arange(segments) % 3
    views = [np.eye(3)[(labels + shift) % 3] + random.standard_normal((segments, 3)) for shift in (0, 1)]
    # With unit noise and means of 0 and 1, a class's log-likelihood is its own score.
    truth = views[0] + np.roll(views[1], -1, axis=1)
    return HeldOut(np.stack(views, axis=1), np.ones(segments), labels, np.arange(segments)), softmax(truth, axis=1)


def distance(backend, held_out, truth):
    return np.abs(softmax(backend.apply(held_out.scores, held_out.seconds), axis=1) - truth).mean()


def test_gmms_on_stacked_scores_use_what_their_mean_loses():
    stacked, mean = (
        GmmBackendSettings(scores=scores, most_gaussians=1).fit(two_views(0)[0]).backend
        for scores in ("stacked", "mean")
    )
    assert distance(stacked, *two_views(1)) < 0.03 < 0.08 < distance(mean, *two_views(1))


def test_the_sum_of_independent_back_ends_gives_the_true_posteriors():
    member = BackendTree(settings=GmmBackendSettings(most_gaussians=1), classifiers=1)
    fused, _ = BackendTree(settings=AverageSettings(), classifiers=2, members=(member, member)).fit(
        two_views(0)[0], [1, 1]
    )
    assert distance(fused, *two_views(1)) < 0.03
    np.testing.assert_allclose(fused.top.scales[0], 1, atol=0.12)


@pytest.mark.parametrize("fused", [False, True])
def test_held_out_figures_do_not_flatter_a_back_end_that_can_remember_its_rows(fused):
    labels = np.arange(150) % 3
    noise = HeldOut(np.random.default_rng(0).standard_normal((150, 20, 3)), np.ones(150), labels, np.arange(150))
    tree = BackendTree(settings=GmmBackendSettings(scores="stacked"), classifiers=1)
    tree = BackendTree(settings=AverageSettings(), classifiers=1, members=(tree,)) if fused else tree
    assert np.mean(tree.fit(noise, [20])[1].argmax(axis=1) == labels) < 0.47


@pytest.mark.parametrize("settings", [LogisticSettings(), AverageSettings(), GmmBackendSettings()])
@pytest.mark.parametrize("seed", range(4))
def test_no_scale_is_negative_at_any_duration(settings, seed):
    held_out, _ = simulated(seed, 40, noises=(1, 1))
    # The second classifier leans away from the truth, and so does the first on long segments.
    signs = np.column_stack([np.where(held_out.seconds < 3, 1, -1), np.full(40, -1)])
    backend = settings.fit(held_out.with_scores(held_out.scores * signs[:, :, None])).backend
    assert (backend.stream_scales(np.geomspace(0.1, 1000, 20)) > -1e-9).all()


def test_the_unsure_back_end_keeps_the_classifiers_order():
    held_out, _ = simulated(0, 200)
    on_training_rows = np.eye(3)[:, None] + [0.3, 0, -0.2]
    probabilities = softmax(near_uniform_calibration(held_out).apply(on_training_rows, np.ones(3)), axis=1)
    assert probabilities.argmax(axis=1).tolist() == [0, 1, 2] and probabilities.max() < 0.4


def test_the_interval_is_wilsons_for_independent_segments_and_wider_where_speakers_err_together():
    right, ones = np.arange(200) < 160, np.ones(200)
    expected = binomtest(160, 200).proportion_ci(method="wilson")
    np.testing.assert_allclose(wilson_interval(right, np.arange(200), ones), expected, atol=1e-3)
    expected = binomtest(8, 10).proportion_ci(method="wilson")
    np.testing.assert_allclose(wilson_interval(right, np.arange(200) // 20, ones), expected)


def test_the_interval_covers_the_true_accuracy():
    random, speakers, covered = np.random.default_rng(0), np.arange(120) // 10, 0
    for _ in range(400):
        low, high = wilson_interval(random.random(120) < random.beta(4, 1, 12)[speakers], speakers, np.ones(120))
        covered += low < 0.8 < high
    assert covered > 0.91 * 400


def test_always_naming_the_largest_class_does_not_beat_chance():
    labels = (np.arange(500) < 50).astype(int)
    rows = HeldOut(np.zeros((500, 1, 2)), np.ones(500), labels, np.arange(500))
    guessing, knowing = (HeldOutAccuracy.of(np.eye(2)[said], rows, "ab") for said in (0 * labels, labels))
    assert (guessing.share, guessing.beats_chance, knowing.beats_chance) == (0.9, False, True)


def test_the_held_out_accuracy_of_a_calibration_of_noise_is_that_of_chance():
    accuracies = []
    for seed in range(30):
        random, labels = np.random.default_rng(seed), np.arange(12) % 2
        noise = HeldOut(random.standard_normal((12, 4, 2)), random.uniform(1, 9, 12), labels, np.arange(12))
        accuracies.append(
            BackendTree(settings=LogisticSettings(), classifiers=4).fit(noise, [1] * 4)[1].argmax(axis=1) == labels
        )
    assert np.mean(accuracies) < 0.56


def test_scores_from_classifiers_of_other_classes_give_scales_but_no_offsets():
    held_out, _ = simulated(0, 2000, shares=(1, 1, 0))
    calibration = LogisticSettings().calibration(replace(held_out, class_offsets=False))
    assert not calibration.offsets.any() and (calibration.scales[0] > 1).all()


def test_rows_of_unlearned_classes_set_only_the_scale_of_their_stand_in():
    random = np.random.default_rng(0)
    labels, seconds = np.arange(900) % 3, random.uniform(1, 10, 900)
    unlearned, truth = labels == 2, np.eye(3)[labels]
    learned_scores = (2 * truth + random.normal(size=(900, 3))) * [1, 1, 0]
    stand_in = (0.6 * truth + 0.4 * random.random((900, 3))) * [0, 0, 1]
    rows = HeldOut(np.stack([learned_scores, stand_in], axis=1), seconds, labels, np.arange(900), False, unlearned)
    fitted = calibrate(rows)
    alone = calibrate(rows.with_scores(rows.scores[:, :1]).rows(~unlearned))
    assert fitted.scales[0, 0] == pytest.approx(alone.scales[0, 0], rel=0.01)
    assert (fitted.apply(rows.scores, seconds).argmax(axis=1) == 2)[unlearned].mean() > 0.8


def test_a_cautious_back_end_goes_part_of_the_way_from_its_first_member():
    random = np.random.default_rng(0)
    labels = np.arange(200) % 4
    scores = random.normal(size=(200, 2, 4)) + np.eye(4)[labels, None]
    held_out = HeldOut(scores, np.full(200, 3.0), labels, np.arange(200))
    whole, part = (
        settings.calibration(held_out).apply(scores, held_out.seconds)
        for settings in (LogisticSettings(), CautiousSettings(share=0.3))
    )
    np.testing.assert_allclose(part, 0.3 * whole + 0.7 * scores[:, 0], atol=1e-9)
