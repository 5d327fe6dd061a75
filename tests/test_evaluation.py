import numpy as np
import pytest
from helpers import row, segment
from scipy.special import softmax

from phonolid.errors import PhonolidError
from phonolid.evaluation import metrics
from phonolid.evaluation.detection import detection_ratios
from phonolid.evaluation.results import Comparison, Result, by_language
from phonolid.evaluation.trials import Task
from phonolid.inference.levels import default_level, pool_dialects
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


@pytest.mark.online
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
    np.testing.assert_allclose(softmax(likelihoods, axis=1), [[0.6, 0.3, 0.1]])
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
    rows = [segment(str(n), language, duration=duration) for n, (language, duration) in enumerate(labelled)]
    chosen = 9 * np.eye(3)[[0, 0, 1, 0, 2, 0]]
    results = map(Result.of, Task(["de", "en", "fr"], "language", ["de", "en"]).trials(rows, chosen))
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
        list(task.trials([segment(language=label)], np.zeros((1, 2))))


def test_cuts_have_their_own_duration_and_stay_out_of_all():
    rows = [segment("a", "de"), segment("a", "de", role="cut", duration=3), segment("b", "en"), segment("c", "en")]
    trials = Task(["de", "en"], "language").trials(rows, np.zeros((4, 2)))
    assert [(own.duration, len(own.truth)) for own in trials] == [("all", 3), ("3", 1)]


def test_errors_by_language_and_dialect_by_hand():
    rows = [segment(str(n), label) for n, label in enumerate(["de", "de", "en.gb", "en.gb", "en.us", "en.us"])]
    for_english = np.array([-3, 1, 2, 3, -1, 4])
    (trials,) = Task(["de", "en"], "language").trials(rows, np.column_stack([np.zeros(6), for_english]))
    found = {own.language: (own.segments, own.errors, own.eer) for own in by_language(trials)}
    assert found == {"de": (2, 50, 25), "en": (4, 25, 25), "en.gb": (2, 0, 0), "en.us": (2, 50, 50)}


def test_the_paired_test_finds_a_gain_that_the_intervals_hide_and_no_gain_that_is_not_there():
    random = np.random.default_rng(0)
    labels = np.arange(300) % 3
    rows = [segment(str(n), "abc"[label]) for n, label in enumerate(labels)]
    noise = random.standard_normal((300, 3))

    def trials(signal, own_noise=0):
        scores = noise + signal * np.eye(3)[labels] + own_noise * random.standard_normal((300, 3))
        return next(Task("abc", "language").trials(rows, scores))

    better, baseline = trials(1.3), trials(1)
    assert Result.of(better).eer_high > Result.of(baseline).eer_low
    assert Comparison.of(better, baseline).p < 0.01 and Comparison.of(better, baseline).change_high < 0
    assert Comparison.of(baseline, better).p > 0.99 and Comparison.of(baseline, baseline).p == 1
    assert sum(Comparison.of(trials(1, 0.3), trials(1, 0.3)).p < 0.05 for _ in range(20)) <= 3


@pytest.mark.parametrize("silent_language", ["ar", "zh"])
def test_a_row_without_speech_is_right_for_no_class(silent_language):
    rows = [segment(f"{n}.wav", language) for n, language in enumerate([*[silent_language] * 3, "de", "zh", "fr"])]
    scores = np.vstack([np.zeros((3, 4)), 9 * np.eye(4)[[1, 2]], np.zeros(4)])
    closed, opened = Task(["ar", "de", "zh.a", "zh.b"], "language").trials(rows, scores)
    assert (Result.of(closed).accuracy, Result.of(opened).accuracy) == (40, 33.33)
