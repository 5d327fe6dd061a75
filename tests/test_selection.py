"""Feature selection, relevance feedback and pairwise SVMs."""

import numpy as np
import pytest
from helpers import examples, segment, statistics
from scipy.sparse import csr_matrix
from scipy.stats import chi2_contingency
from sklearn.decomposition import PCA
from sklearn.svm import LinearSVC

from phonolid.classifiers.vsm import Vsm
from phonolid.classifiers.vsm_training import VsmSettings
from phonolid.core import storage
from phonolid.corpus.folds import Folds
from phonolid.phonotactics.vectors.feedback_training import (
    ClusterFeedbackSettings,
    ContrastFeedbackSettings,
    UtteranceFeedbackSettings,
)
from phonolid.phonotactics.vectors.selection import RankingSettings, chi_squared, mean_difference_cut
from phonolid.phonotactics.vectors.weighting import WeightingSettings
from phonolid.workflow.jobs.classifier import HeldOutScores, TrainClassifier

QUERY = np.array([1, 0.05])


def planted(seed=0):
    """Columns 0 to 2 tell the three classes apart, 3 to 5 are merely common, and the last is never seen."""
    labels = np.arange(150) % 3
    means = np.tile([20.0] * 3 + [200] * 3 + [20] * 24 + [0], (150, 1))
    means[np.arange(150), labels] = 60
    return examples(statistics(np.random.default_rng(seed).poisson(means), [[31]]), labels)


def vectors_of(data):
    return WeightingSettings().fit(data.statistics).apply(data.statistics).toarray()


def test_chi_squared_agrees_with_scipy():
    counts = np.random.default_rng(0).integers(1, 50, (3, 5))

    def one(label, column):
        a, own, of_column = counts[label, column], counts[label].sum(), counts[:, column].sum()
        table = [[a, of_column - a], [own - a, counts.sum() - own - of_column + a]]
        return chi2_contingency(table, correction=False).statistic

    expected = [np.mean([one(label, column) for label in range(3)]) for column in range(5)]
    np.testing.assert_allclose(chi_squared(csr_matrix(counts)), expected)


def test_the_mean_difference_by_hand():
    # From the third merit on, the two before over the two after are 150/19, 70/17, 30/13, 19/6 and 17/1.5.
    assert mean_difference_cut(np.array([100, 50, 20, 10, 9, 8, 5, 1, 0.5, 0, 0]), 2) == 5
    assert mean_difference_cut(np.array([3.0, 2, 1, 0]), 2) == 3


@pytest.mark.parametrize("kind", ["margin", "chi-squared", "combined", "iterative", "counts"])
def test_rankings_keep_what_they_value_and_the_rest_has_no_say(kind):
    fitted = VsmSettings(selection={"kind": kind, "keep": 0.1}).fit(planted())
    assert fitted.svm_sets[0].columns.tolist() == ([3, 4, 5] if kind == "counts" else [0, 1, 2])
    test = planted(1)
    scores = fitted.apply(test.statistics)
    assert (np.mean(scores[:, 0].argmax(axis=1) == test.labels) > 0.95) == (kind != "counts")
    louder = test.statistics.matrix.toarray() * np.where(np.arange(31) < 6, 1, 7)
    np.testing.assert_allclose(fitted.apply(statistics(louder, [[31]])), scores, atol=1e-5)


def test_the_combination_lies_between_its_criteria():
    data = planted()
    given = data.statistics, csr_matrix(vectors_of(data)), data.labels, VsmSettings().svm
    margin, dependence = (RankingSettings(kind=kind).merits(*given) for kind in ("margin", "chi-squared"))
    expected = 0.2 * margin / margin.mean() + 0.8 * dependence / dependence.mean()
    np.testing.assert_allclose(RankingSettings(kind="combined", margin_weight=0.2).merits(*given), expected, rtol=1e-5)


def test_pca_agrees_with_scikit_learns_chain():
    data = planted()
    reduced = PCA(2).fit_transform(vectors_of(data))
    expected = LinearSVC(dual=False).fit(reduced, data.labels).decision_function(reduced)
    fitted = VsmSettings(selection={"kind": "pca", "dimensions": 2}).fit(data)
    np.testing.assert_allclose(fitted.apply(data.statistics)[:, 0], expected, atol=0.05)


def test_pairwise_svms_agree_with_scikit_learn():
    data = planted()
    scores, vectors = VsmSettings(pairwise=True).fit(data).apply(data.statistics), vectors_of(data)
    rows = data.labels != 1
    expected = LinearSVC(dual=False).fit(vectors[rows], data.labels[rows] == 2).decision_function(vectors)
    np.testing.assert_allclose(scores[:, 0, 2], expected, atol=0.06)
    np.testing.assert_array_equal(scores, -scores.transpose(0, 2, 1))


@pytest.mark.parametrize(
    ("feedback", "expanded"),
    [
        (UtteranceFeedbackSettings(relevant=2, weight=0.2), 0.8 * QUERY + 0.2 * np.array([2.5, 0.25])),
        (ClusterFeedbackSettings(clusters=1, relevant=1, weight=0.5), 0.5 * QUERY + 0.5 * np.array([2.5, 0.25])),
        (
            ContrastFeedbackSettings(relevant=1, irrelevant=2, weight=0.35, irrelevant_weight=0.15),
            0.5 * QUERY + 0.35 * np.array([1, 0]) - 0.15 * np.array([0.5, 2]),
        ),
    ],
)
def test_expanded_queries_by_hand(feedback, expanded):
    # By cosine the first reference is the nearest, though the second has the larger product.
    references, labels = csr_matrix([[1, 0], [4, 0.5], [1, 3], [0, 1]]), np.array([0, 0, 1, 1])
    found = feedback.fit(references, labels, np.eye(2)).expand(csr_matrix(QUERY), QUERY[None])
    np.testing.assert_allclose(found[0], expanded)


@pytest.mark.parametrize("settings", [{}, {"pairwise": True}, {"selection": "margin"}, {"selection": "pca"}])
def test_the_columns_shares_add_up_to_the_score(settings):
    data = planted()
    fitted = VsmSettings(**settings).fit(data)
    contrast, scales = np.array([1, -0.5, -0.5]), np.arange(1.0, 1 + fitted.streams)
    one, nothing = data.statistics.rows([0]), statistics(np.zeros((1, 31)), [[31]])
    expected = scales @ (fitted.apply(one) - fitted.apply(nothing))[0] @ contrast
    assert fitted.vector(one) @ fitted.column_weights(contrast, scales) == pytest.approx(expected, rel=1e-4)


def test_a_held_out_query_never_meets_itself_or_its_speaker_among_the_references(tmp_path):
    """Here counts tell only the speaker, so the nearest reference would give the class away."""
    speakers = np.repeat(np.arange(40), 3)
    segments = [segment(str(n), "ab"[speaker % 2], speaker=str(speaker)) for n, speaker in enumerate(speakers)]
    counts = statistics(np.random.default_rng(0).gamma(1, 1, (40, 300))[speakers], [[300]])
    folds, settings = Folds.of(segments, 5), VsmSettings(feedback={"relevant": 1, "weight": 1})
    storage.save(folds, tmp_path, "folds")
    storage.save(counts, tmp_path, "statistics")
    job = TrainClassifier(settings=settings, counts=[[tmp_path]], folds=tmp_path, memorises=False, genders=None)
    job.run(tmp_path, 1)
    leaking = storage.load(Vsm, tmp_path, "classifier").apply(counts)
    held_out = storage.load(HeldOutScores, tmp_path, "scores").scores
    assert (leaking[:, 0].argmax(axis=1) == folds.labels).all()
    assert np.mean(held_out[:, 0].argmax(axis=1) == folds.labels) < 0.75


def test_references_from_dev_rows_are_those_and_never_of_the_querys_own_speaker(tmp_path):
    speakers = np.repeat(np.arange(80), 3)
    segments = [
        segment(str(n), "ab"[speaker % 2], speaker=str(speaker), split="train" if speaker < 30 else "dev")
        for n, speaker in enumerate(speakers)
    ]
    counts = statistics(np.random.default_rng(0).gamma(1, 1, (80, 300))[speakers], [[300]])
    folds, settings = Folds.of(segments, 5), VsmSettings(feedback={"relevant": 1, "weight": 1, "drawn_from": "dev"})
    storage.save(folds, tmp_path, "folds")
    storage.save(counts, tmp_path, "statistics")
    job = TrainClassifier(settings=settings, counts=[[tmp_path]], folds=tmp_path, memorises=False, genders=None)
    job.run(tmp_path, 1)
    final, held_out = storage.load(Vsm, tmp_path, "classifier"), storage.load(HeldOutScores, tmp_path, "scores")
    plain = VsmSettings().fit(examples(counts.rows(~folds.dev), folds.labels[~folds.dev])).apply(counts)
    # A query that is among the references is its own nearest, and so keeps its plain score.
    final_is_plain, held_out_is_plain = (
        np.isclose(scores, plain, atol=1e-6).all(axis=(1, 2)) for scores in (final.apply(counts), held_out.scores)
    )
    assert (final_is_plain == folds.dev).all() and (held_out.scored == folds.dev).all() and not held_out_is_plain.any()
