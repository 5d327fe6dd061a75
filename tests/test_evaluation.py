import numpy as np
import pytest
from helpers import row

from phonolid.errors import PhonolidError
from phonolid.evaluation import metrics
from phonolid.evaluation.decisions import default_level, detection_ratios, pool_dialects, probabilities
from phonolid.evaluation.results import Task, evaluate
from phonolid.kaldi.programs import run

TARGETS = ["english", "hindustani", "tamil"]
# The true label and the accepted targets. NIST's scorer gives the same totals for the first eight.
WORKED = [
    ("english.american", ["english"]),
    ("english.indian", ["hindustani"]),
    ("hindustani.urdu", ["hindustani"]),
    ("tamil", ["tamil", "hindustani"]),
    ("tamil", ["tamil"]),
    ("tamil", []),
    ("punjabi", ["hindustani"]),
    ("french", []),
    ("english.american", ["english"]),
]


@pytest.mark.parametrize(("segments", "closed", "opened"), [(8, 5 / 24, 77 / 360), (9, 1 / 6, 8 / 45)])
def test_cavg_of_the_worked_examples(segments, closed, opened):
    truth = Task(TARGETS, "language").truth([row(language=label) for label, _ in WORKED[:segments]])
    ratios = np.array([[1.0 if name in accepted else -1.0 for name in TARGETS] for _, accepted in WORKED[:segments]])
    assert metrics.cavg(ratios[truth >= 0], truth[truth >= 0]) == pytest.approx(closed)
    assert metrics.cavg(ratios, truth) == pytest.approx(opened)


def trials(seed, segments, out_of_set=False):
    random = np.random.default_rng(seed)
    truth = random.integers(-1 if out_of_set else 0, 4, segments)
    return random.standard_normal((segments, 4)) + 1.5 * (truth[:, None] == np.arange(4)) - 0.3, truth


@pytest.mark.parametrize("seed", range(6))
def test_min_cavg_is_the_least_over_all_thresholds(seed):
    ratios, truth = trials(seed, 40, out_of_set=seed % 2)
    ratios = ratios.round(1)
    costs = [metrics.cavg(ratios - threshold, truth) for threshold in [-99, *np.unique(ratios)]]
    assert metrics.min_cavg(ratios, truth) == pytest.approx(min(costs))


def test_eer_agrees_with_kaldi(tmp_path):
    ratios, truth = trials(0, 2000)
    lines = (f"{ratios[i, k]} {'target' if truth[i] == k else 'nontarget'}\n" for i, k in np.ndindex(ratios.shape))
    expected = float(run("compute-eer -", tmp_path, "".join(lines).encode()))
    assert 100 * metrics.eer(ratios, truth) == pytest.approx(expected, abs=0.06)


def test_the_rates_of_a_system_that_knows_nothing_and_of_one_that_knows_all():
    truth = np.arange(12) % 3
    nothing, everything = np.zeros((12, 3)), 100 * np.eye(3)[truth] - 50
    rates = (metrics.eer, metrics.cavg, metrics.min_cavg, metrics.cllr)
    assert [rate(nothing, truth) for rate in rates] == pytest.approx([0.5, 0.5, 0.5, 1])
    assert [rate(everything, truth) for rate in rates] == pytest.approx([0, 0, 0, 0])


def test_cllr_by_hand():
    ratios = np.log([[3, 1 / 3, 1]])
    assert metrics.cllr(ratios, np.array([0])) == pytest.approx((np.log2(4 / 3) + (np.log2(4 / 3) + 1) / 2) / 2)


def test_the_interval_does_not_shrink_when_speakers_repeat_themselves():
    ratios, truth = trials(1, 100)
    low, high = metrics.eer_interval(ratios, truth, np.arange(100))
    assert low < metrics.eer(ratios, truth) < high
    repeated = metrics.eer_interval(np.tile(ratios, (9, 1)), np.tile(truth, 9), np.tile(np.arange(100), 9))
    assert repeated == pytest.approx((low, high))


def test_probabilities_and_ratios_by_hand():
    likelihoods = np.log([[6.0, 3.0, 1.0]])
    ratios = detection_ratios(likelihoods)
    np.testing.assert_allclose(probabilities(likelihoods), [[0.6, 0.3, 0.1]])
    np.testing.assert_allclose(np.exp(ratios), [[6 / 2, 3 / 3.5, 1 / 4.5]])
    with_others = detection_ratios(likelihoods, True, np.log([[12.0]]))
    assert np.exp(with_others[0, 0]) == pytest.approx(6 / (0.6 * 2 + 0.4 * 12))
    assert not detection_ratios(np.zeros((1, 7)), open_set=True).any()


def test_dialects_pool_into_their_language():
    names, pooled = pool_dialects(np.log([[1.0, 2.0, 6.0]]), ["de", "zh.a", "zh.b"], "language")
    assert names == ["de", "zh"]
    np.testing.assert_allclose(np.exp(pooled), [[1, 4]])
    assert (default_level(["de", "zh.a"]), default_level(["zh.a", "zh.b"])) == ("language", "dialect")


def test_results_by_duration_and_condition():
    labelled = [("DE", 3), ("en", 3), ("en", 10), ("de", 10), ("fr", 10), ("it", 10)]
    rows = [row(str(n), language, duration=duration) for n, (language, duration) in enumerate(labelled)]
    chosen = 9 * np.eye(3)[[0, 0, 1, 0, 2, 0]]
    results = evaluate(Task(["de", "en", "fr"], "language", ["de", "en"]), rows, chosen)
    assert [(r.duration, r.condition, r.segments, r.accuracy) for r in results] == [
        ("all", "closed", 4, 75),
        ("all", "open", 6, 66.67),
        ("3", "closed", 2, 50),
        ("10", "closed", 2, 100),
        ("10", "open", 4, 75),
    ]


@pytest.mark.parametrize(
    ("task", "label", "message"),
    [
        (Task(["de", "en"], "language", ["de", "eng"]), "de", "eng: not among .* de, en"),
        (Task(["de", "en"], "language"), "fr", "no test row is in one of the targets"),
        (Task(["zh.a", "zh.b"], "dialect"), "zh", "list.tsv:2: 'zh' does not say which dialect"),
        (Task(["zh.a", "zh.b"], "language"), "zh", "two or more targets"),
    ],
)
def test_tasks_that_make_no_sense_are_refused(task, label, message):
    with pytest.raises(PhonolidError, match=message):
        list(evaluate(task, [row(language=label)], np.zeros((1, 2))))
