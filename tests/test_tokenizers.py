from dataclasses import replace

import numpy as np
import pytest
from helpers import read_tsv, statistics
from scipy.sparse import csr_matrix
from sklearn.metrics import mutual_info_score
from sklearn.svm import LinearSVC

from phonolid.errors import PhonolidError
from phonolid.extractors.bank_training import BankSettings
from phonolid.extractors.protocol import ExtractorData, ParentStatistics
from phonolid.features.mfcc import MfccSettings
from phonolid.phonotactics.grammars.export import write_probabilities
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.tokenizers.parent_counts import ParentCounts
from phonolid.phonotactics.tokenizers.talm import TalmSettings, log_weights
from phonolid.phonotactics.tokenizers.topt import ToptSettings, rank_by_merit
from phonolid.phonotactics.tokenizers.untrained import RandomSubsetSettings
from phonolid.phonotactics.vectors.selection import RankingSettings
from phonolid.phonotactics.vectors.svm import SvmSettings
from phonolid.phonotactics.vectors.weighting import WeightingSettings


def planted(classes=4, phones=12):
    """Language k uses phones 2k and 2k + 1 more than the others do."""
    random = np.random.default_rng(0)
    labels = np.arange(400) % classes
    unigrams = random.gamma(30, 1, (400, phones)) * (1 + (np.arange(phones) // 2 == labels[:, None]))
    bigrams = (unigrams[:, :, None] * unigrams[:, None, :]).reshape(400, -1)
    trigrams = (bigrams[:, :, None] * unigrams[:, None, :]).reshape(400, -1)
    counts = statistics(np.hstack([unigrams, bigrams, trigrams]), [[phones, phones**2, phones**3]])
    return ParentCounts([Grammar.loop("null", range(phones))], counts, labels, "abcd"[:classes])


def test_vectors_by_hand():
    counts = statistics([[1, 3, 2, 0, 0, 2, 5], [0, 0, 0, 0, 0, 0, 0]], [[2, 4], [1]])
    plain = WeightingSettings(power=1, rarity=0, unit_length=False)
    np.testing.assert_allclose(plain.fit(counts).apply(counts).toarray(), [[0.25, 0.75, 0.5, 0, 0, 0.5, 1], [0] * 7])
    first = np.array([0.25, 0.75, 0.5, 0, 0, 0.5]) ** 0.25
    expected = np.append(first / np.linalg.norm(first), 1) / np.sqrt(2)
    np.testing.assert_allclose(WeightingSettings().fit(counts).apply(counts).toarray()[0], expected, rtol=1e-5)
    assert counts.matrix[0, 1] == 3


@pytest.mark.parametrize("classes", [2, 4])
def test_svms_agree_with_a_primal_solver_and_with_themselves(classes):
    random = np.random.default_rng(1)
    labels = (np.arange(200) + 1) % classes
    vectors = csr_matrix(0.3 * (random.standard_normal((200, 6)) + np.eye(6)[labels]))
    weights, biases = SvmSettings().fit(vectors, labels)
    for label in range(classes):
        expected = LinearSVC(dual=False, tol=1e-8).fit(vectors, labels == label)
        np.testing.assert_allclose(
            [*weights[:, label], biases[label]], [*expected.coef_[0], *expected.intercept_], atol=0.05
        )
    np.testing.assert_array_equal(SvmSettings().fit(vectors, labels)[0], weights)


@pytest.mark.parametrize("ranking", ["margin", "information"])
def test_topts_find_the_telling_phones(ranking):
    grammars = ToptSettings(size=2, tokenizers="all", ranking=ranking).fit(12, planted())
    assert {g.name: g.phones for g in grammars} == {"a": (0, 1), "b": (2, 3), "c": (4, 5), "d": (6, 7)}


def test_mutual_information_agrees_with_scikit_learn():
    parent_counts = planted()
    unigrams = parent_counts.statistics.matrix.toarray()[:, :12]
    frequencies = unigrams / unigrams.sum(axis=1, keepdims=True)
    expected = [
        [mutual_info_score(parent_counts.labels == k, f > np.median(f)) for f in frequencies.T] for k in range(4)
    ]
    np.testing.assert_allclose(parent_counts.mutual_information(), expected, atol=1e-9)


def test_conditional_entropy_by_hand():
    counts = statistics([[9, 1, 0], [9, 0, 1], [9, 4, 0]], [[1], [2]])
    parent_counts = ParentCounts([], counts, np.array([0, 0, 1]), "ab")
    assert [parent_counts.conditional_entropy(k) for k in (0, 1)] == pytest.approx([0, np.log(2)])


def test_merit_is_measured_again_after_each_choice():
    subsets = [(0, 1, 2), (0, 1, 3), (4, 5, 6), (4, 5, 0)]
    # The sums of distances are 12, 12, 14 and 10, so 0 leads. 1 is next by those, but lies close to 0:
    # against 0 the merits are 2/1.1, 6/2 and 4/1.5, and against 0 and 2 they are 4/1.1 and 3/1.5.
    assert list(rank_by_merit(subsets, np.array([1, 1.1, 2, 1.5]))) == [0, 2, 1, 3]


def test_talm_weights_by_hand():
    chances = np.exp(log_weights(np.array([[3.0, 4.0], [0.0, 1.0]]))) / 2
    np.testing.assert_allclose(chances, [[9 / 25, 16 / 25], [0.5, 0.5]])


@pytest.mark.parametrize("order", [1, 2, 3])
def test_talms_favour_the_telling_phones_and_are_readable(order, tmp_path):
    grammar = TalmSettings(grammar_order=order).fit(12, planted())[1]
    assert set(np.argsort(grammar.log_weights[0])[-2:]) == {2, 3}
    write_probabilities(tmp_path / "g.tsv", grammar, list("abcdefghijk="))
    table = read_tsv(tmp_path / "g.tsv")
    assert (table[-1]["after"], table[-1]["phone"]) == (["<any>", "'=", "'= ="][order - 1], "'=")
    chances = np.array([float(line["probability"]) for line in table]).reshape(-1, 12)
    np.testing.assert_allclose(chances.sum(axis=1), np.ones([1, 13, 157][order - 1]), rtol=1e-4)


def test_two_languages_give_one_topt():
    assert len(ToptSettings(size=4, tokenizers="all").fit(12, planted(classes=2))) == 1


def test_random_subsets_are_seeded_and_sized():
    first, again, other = ([g.phones for g in RandomSubsetSettings(seed=seed).fit(40, None)] for seed in (0, 0, 1))
    assert first == again != other
    assert [len(set(phones)) for phones in first] == [20] * 5
    with pytest.raises(PhonolidError, match="only 12"):
        RandomSubsetSettings().fit(12, None)


def test_the_controls_choose_as_their_names_say(monkeypatch):
    subsets = [(0, 1, 2), (0, 1, 3), (4, 5, 6), (4, 5, 0)]
    abilities = np.array([np.isin(range(9), subset) for subset in subsets], float)
    monkeypatch.setattr(ParentCounts, "separation_margins", lambda *_: abilities)
    monkeypatch.setattr(ParentCounts, "conditional_entropy", lambda _, k: [1, 1.1, 2, 1.5][k])
    parent_counts = ParentCounts(
        [Grammar.loop(*pair) for pair in zip("abcd", subsets, strict=True)], None, None, "abcd"
    )

    def names(choice):
        return [grammar.name for grammar in ToptSettings(size=3, tokenizers=2, choice=choice).fit(12, parent_counts)]

    assert (names("merit"), names("worst"), names("hamming")) == (["a", "c"], ["d", "b"], ["c", "a"])
    assert [grammar.phones for grammar in ToptSettings(size=3, choice="union").fit(12, parent_counts)] == [
        tuple(range(7))
    ]


def test_a_talm_on_a_topt_weighs_that_topts_phones_for_its_own_class():
    whole = planted()
    topts = [Grammar.loop("b", [0, 2, 8]), Grammar.loop("d", [2, 6, 9])]
    counts = statistics(whole.statistics.matrix[:, [0, 2, 8, 2, 6, 9]].toarray(), [[3], [3]])
    grammars = TalmSettings(size=3).fit(12, ParentCounts(topts, counts, whole.labels, whole.classes))
    assert [(g.name, g.phones, g.phones[g.log_weights.argmax()]) for g in grammars] == [
        ("b", (0, 2, 8), 2),
        ("d", (2, 6, 9), 6),
    ]


def concatenated(**sizes):
    def member(name, size):
        own = Recogniser.linear(
            map(str, range(size)), np.full((size, 3), 0.5), np.ones((2, 3 * size)), np.ones(3 * size), 1
        )
        return own.model_copy(update={"name": name})

    return Recogniser.concatenated([member(*pair) for pair in sizes.items()])


def test_four_grams_grow_from_each_tokenizers_own_best_trigrams_and_are_named():
    counts = np.ones((4, 2 * 14))
    # Trigram 0 1 1 of the second tokenizer is the commonest, but for a unigram.
    counts[:, [0, 14 + 6 + 3]] = 100, 9
    grammars = [Grammar.loop("a", [0, 1]), Grammar.loop("b", [1, 2])]
    recogniser = concatenated(r=3)
    trigrams = BankSettings(count_order=3).with_grammars(recogniser, grammars)
    parent = ParentStatistics(trigrams, statistics(counts, [[2, 4, 8]] * 2), np.arange(4) % 2, "xy")
    settings = BankSettings(count_order=4, grown_from=RankingSettings(kind="counts", keep=1 / 16))
    bank = settings.fit(ExtractorData(recogniser=recogniser, parent=parent))
    assert [len(grammar.four_grams) for grammar in bank.grammars] == [0, 4]
    assert bank.describe(bank.width - 1) == ("/b", ("r:2", "r:1", "r:2", "r:2"))
    assert bank.apply([np.zeros((50, 2), np.float32)], MfccSettings().prepare().frame_format).matrix[0, -4:].sum() > 0


def test_the_origins_of_a_talms_top_phones_are_counted():
    weights = np.concatenate([np.full(10, 3.0), np.zeros(30), np.ones(40)])
    grammar = Grammar(name="de", phones=tuple(range(80)), order=1, log_weights=weights[None])
    bank = BankSettings(grammars="talm").with_grammars(concatenated(cs=40, fr=40), [grammar])
    assert bank.phone_origins() == {"de": {"cs": 10, "fr": 40}}


@pytest.mark.parametrize("settings", [{"count_order": 4}, {"grammars": {"kind": "talm", "grammar_order": 3}}])
def test_too_many_phones_for_pair_histories_are_refused(settings):
    with pytest.raises(PhonolidError, match="allow 100 phones"):
        BankSettings(**settings).fit(ExtractorData(recogniser=concatenated(a=101)))


def test_the_papers_rank_phones_on_plain_frequencies():
    parent_counts = replace(planted(), weighting=WeightingSettings(power=1, rarity=0, unit_length=False))
    counts = parent_counts.statistics.tokenizer(0, 1).matrix.toarray()
    svm = LinearSVC(C=10, dual=True).fit(counts / counts.sum(axis=1, keepdims=True), parent_counts.labels)
    np.testing.assert_allclose(parent_counts.separation_margins(1), np.abs(svm.coef_), atol=0.2)
    assert np.abs(planted().separation_margins(1) - np.abs(svm.coef_)).max() > 1
