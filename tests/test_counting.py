import itertools
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy.special import logsumexp, softmax
from scipy.stats import norm

from phonolid.extractors.bank_training import BankSettings
from phonolid.features.mfcc import MfccSettings
from phonolid.kaldi.archives import matrix_entry
from phonolid.kaldi.monophones import compile_graph, write_flat_model
from phonolid.kaldi.programs import run
from phonolid.phonotactics.counting.best import BestPathCounter, align, phone_string
from phonolid.phonotactics.counting.exact import ExactCounter
from phonolid.phonotactics.counting.four_grams import four_grams_from
from phonolid.phonotactics.counting.lattice import LatticeSettings
from phonolid.phonotactics.counting.search import Search
from phonolid.phonotactics.grammars.export import compile_grammar
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.recognisers.recogniser import Recogniser

KINDS = ["null", "subset", "unigram", "bigram", "trigram"]


def make_grammar(kind, phones, random):
    if kind in ("null", "subset"):
        return Grammar.loop(kind, range(phones) if kind == "null" else random.permutation(phones)[1:])
    chances = random.dirichlet(np.ones(phones), sum(phones**n for n in range(KINDS.index(kind) - 1)))
    return Grammar(
        name=kind,
        phones=tuple(range(phones)),
        order=KINDS.index(kind) - 1,
        log_weights=np.log(chances * phones),
        scale=2.0,
    )


def make_case(kind, seed, phones, frames, scale=0.3, spread=4.0, order=3):
    random = np.random.default_rng(seed)
    search = Search(random.uniform(0.2, 0.8, (phones, 3)), [make_grammar(kind, phones, random)], scale, order)
    return (spread * random.standard_normal((frames, 3 * phones)) - 60).astype(np.float32), search


def count(counter, scores, search):
    (counts,) = counter.count([scores], search)
    return counts


def every_path(scores, search):
    """The score and the phone string of each path, straight from the definition."""
    (grammar,) = search.grammars
    size, frames = len(grammar.phones), len(scores)
    histories = [own for n in range(grammar.order) for own in itertools.product(range(size), repeat=n)]
    for length in range(1, frames // 3 + 1):
        for changes in itertools.combinations(range(1, frames), 3 * length - 1):
            edges = [0, *changes, frames]
            for string in itertools.product(range(size), repeat=length):
                total = 0.0
                for position, i in enumerate(string):
                    history = histories.index(string[max(0, position - grammar.order + 1) : position])
                    total += search.acoustic_scale * grammar.scale * grammar.log_weights[history, i] - np.log(size)
                    for state in range(3):
                        first, last = edges[3 * position + state], edges[3 * position + state + 1]
                        stay = search.self_loops[grammar.phones[i], state]
                        total += search.acoustic_scale * scores[first:last, 3 * grammar.phones[i] + state].sum(
                            dtype=float
                        )
                        total += (last - first - 1) * np.log(stay) + np.log(1 - stay)
                yield total, string


def ngrams(string, size, order=3):
    tables = [np.zeros((size,) * n) for n in range(1, order + 1)]
    for n, table in enumerate(tables, start=1):
        for start in range(len(string) - n + 1):
            table[tuple(string[start : start + n])] += 1
    return np.concatenate([table.ravel() for table in tables])


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("frames", "scale", "spread"), [(3, 0.3, 4), (7, 0.12, 8), (12, 0.3, 4), (11, 1.0, 40)])
def test_exact_and_best_equal_brute_force(kind, frames, scale, spread):
    scores, search = make_case(kind, frames, 3, frames, scale, spread)
    totals, strings = zip(*every_path(scores, search), strict=True)
    counts = np.array([ngrams(string, len(search.grammars[0].phones)) for string in strings])
    np.testing.assert_allclose(count(ExactCounter(), scores, search), softmax(totals) @ counts, atol=2e-5)
    np.testing.assert_array_equal(count(BestPathCounter(), scores, search), counts[np.argmax(totals)])


def with_four_grams(search, trigrams=6):
    (grammar,) = search.grammars
    size = len(grammar.phones)
    listed = four_grams_from(np.random.default_rng(0).choice(size**3, trigrams, replace=False), size)
    return replace(search, grammars=[grammar.model_copy(update={"four_grams": listed})], order=4)


def test_four_grams_grow_at_both_ends():
    found = np.transpose(
        np.unravel_index(four_grams_from(np.ravel_multi_index([[0], [1], [1]], (2,) * 3), 2), (2,) * 4)
    )
    assert found.tolist() == [[0, 0, 1, 1], [0, 1, 1, 0], [0, 1, 1, 1], [1, 0, 1, 1]]


@pytest.mark.parametrize("kind", ["null", "bigram", "trigram"])
def test_listed_four_grams_equal_brute_force(kind):
    scores, search = make_case(kind, 3, 2, 15, spread=2)
    # Left to itself, the best path through so few frames would have under four phones.
    search = with_four_grams(replace(search, self_loops=search.self_loops / 20), trigrams=3)
    totals, strings = zip(*every_path(scores, search), strict=True)
    columns = [*range(14), *(14 + search.grammars[0].four_grams)]
    counts = np.array([ngrams(string, 2, 4) for string in strings])[:, columns]
    expected = softmax(totals) @ counts
    assert expected[14:].sum() > 0.1
    np.testing.assert_allclose(count(ExactCounter(), scores, search), expected, atol=2e-5)
    np.testing.assert_array_equal(count(BestPathCounter(), scores, search), counts[np.argmax(totals)])


@pytest.mark.online
def test_four_grams_need_no_memory_for_the_full_table():
    scores, search = make_case("null", 0, 90, 40)
    search = with_four_grams(search)
    for counter in (ExactCounter(), BestPathCounter(), LatticeSettings().prepare()):
        count(counter, scores[:9], search)
        tracemalloc.start()
        count(counter, scores, search)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 90**4


@pytest.mark.online
@pytest.mark.parametrize(("kind", "phones"), [*itertools.product(KINDS, [5]), *itertools.product(KINDS, [18])])
def test_exact_equals_kaldis_undeterminised_lattices(kind, phones):
    scores, search = make_case(kind, phones, phones, 40 if (kind, phones) == ("trigram", 18) else 300)
    search = with_four_grams(search, 20)
    wide = LatticeSettings(beam=60, lattice_beam=40, determinize=False).prepare()
    # Kaldi rounds the weights of its graph to a thousandth.
    np.testing.assert_allclose(count(ExactCounter(), scores, search), count(wide, scores, search), rtol=0.01, atol=1e-4)


@pytest.mark.online
@pytest.mark.parametrize("kind", KINDS)
def test_best_equals_kaldis_best_path(kind, tmp_path):
    scores, search = make_case(kind, 1, 7, 200)
    (grammar,) = search.grammars
    write_flat_model(tmp_path, search.self_loops)
    compile_grammar(tmp_path / "G.fst", grammar, search.acoustic_scale)
    compile_graph(tmp_path, 7, "G.fst", "HCLG.fst")
    decode = "decode-faster-mapped --acoustic-scale=0.3 --beam=100 0.mdl HCLG.fst ark:- ark,t:- ark:ali"
    phones = run(decode, tmp_path, matrix_entry("x", scores)).split()[1:]
    per_frame = run("ali-to-phones --per-frame 0.mdl ark:ali ark,t:-", tmp_path).split()[1:]
    states = align(scores, search, grammar)
    assert [grammar.phones[i] + 1 for i in phone_string(states)] == list(map(int, phones))
    assert [grammar.phones[state // 3] + 1 for state in states] == list(map(int, per_frame))


@pytest.mark.online
@pytest.mark.parametrize("kind", KINDS)
def test_a_lattice_of_one_path_gives_the_best_counts(kind):
    scores, search = make_case(kind, 2, 6, 120, scale=1.0)
    search = with_four_grams(search, 100)
    narrow = LatticeSettings(beam=50, lattice_beam=0.001).prepare()
    np.testing.assert_allclose(count(narrow, scores, search), count(BestPathCounter(), scores, search), atol=1e-4)


@pytest.mark.online
@pytest.mark.parametrize("counter", [ExactCounter(), BestPathCounter(), LatticeSettings().prepare()])
@pytest.mark.parametrize("order", [1, 2, 3])
def test_each_order_sums_to_one_less_than_the_one_before(counter, order):
    scores, search = make_case("bigram", 3, 17, 400, order=order)
    windows = [scores, scores[:0], scores[:2], scores[:100]]
    long, empty, too_short, short = counter.count(windows, search)
    assert not empty.any() and not too_short.any()
    for counts in (long, short):
        sums = [part.sum() for part in np.split(counts, np.cumsum([17, 17**2])[: order - 1])]
        assert len(counts) == sum(17**n for n in range(1, order + 1)) and sums[0] > 5
        np.testing.assert_allclose(sums, sums[0] - np.arange(order), rtol=1e-3)


def test_a_flat_grammar_is_the_null_grammar():
    scores, null = make_case("null", 4, 18, 150)
    flat = Grammar(name="flat", phones=tuple(range(18)), order=2, log_weights=np.zeros((19, 18)), scale=15)
    flat_search = Search(null.self_loops, [flat], null.acoustic_scale, 3)
    np.testing.assert_allclose(
        count(ExactCounter(), scores, flat_search), count(ExactCounter(), scores, null), rtol=1e-3
    )


def make_bank(grammars, **settings):
    random = np.random.default_rng(5)
    means = random.standard_normal((3 * 20, 2, 39))
    gaussians = np.concatenate([means, np.full_like(means, -0.5), -0.5 * (means**2).sum(2, keepdims=True)], axis=2)
    recogniser = Recogniser(
        phones=tuple("abcdefghijklmnopqrst"),
        self_loops=np.full((20, 3), 0.6),
        emission_weights=gaussians.astype(np.float32),
    )
    return BankSettings(count_order=3, prune=0, **settings).with_grammars(recogniser, grammars)


@pytest.mark.parametrize("components", [1, 2])
def test_state_scores_are_the_log_of_the_mixture(components):
    recogniser = make_bank([]).recogniser
    recogniser = recogniser.replaced(emission_weights=recogniser.emission_weights[:, :components])
    frames = np.random.default_rng(6).standard_normal((9000, 39)).astype(np.float32)
    terms = np.column_stack([frames, frames**2, np.ones(len(frames))])
    expected = logsumexp(np.einsum("td,skd->tsk", terms, recogniser.emission_weights[3:].astype(float)), axis=2)
    np.testing.assert_allclose(recogniser.scorer(range(1, 20))(frames), expected, atol=0.015)


@pytest.mark.parametrize("seed", range(8))
def test_state_scores_hold_for_any_shape_units_and_outliers(seed):
    random = np.random.default_rng(seed)
    phones, components, width = random.integers(1, [90, 20, 50])
    units = 10 ** random.uniform(-2, 2, width)
    shape = (3 * phones, components, width)
    means, spreads = units * random.standard_normal(shape), units * random.uniform(0.3, 2, shape)
    frames = (units * random.standard_normal((random.integers(3, 90), width))).astype(np.float32)
    frames[0], frames[1] = 0, 30 * frames[1]
    constants = norm.logpdf(0, means, spreads).sum(axis=2, keepdims=True)
    gaussians = np.concatenate([means / spreads**2, -0.5 / spreads**2, constants], axis=2).astype(np.float32)
    recogniser = Recogniser(phones=("x",) * phones, self_loops=np.full((phones, 3), 0.5), emission_weights=gaussians)
    expected = logsumexp(norm.logpdf(frames[:, None, None], means, spreads).sum(axis=3), axis=2)
    np.testing.assert_allclose(recogniser.scorer(range(phones))(frames), expected, rtol=1e-3, atol=0.02)


def test_a_linear_recogniser_loses_nothing_to_the_squares_of_large_frames():
    frames = np.random.default_rng(0).uniform(-60, 0, (50, 135)).astype(np.float32)
    recogniser = Recogniser.linear(["x"] * 45, np.full((45, 3), 0.5), np.eye(135), np.zeros(135), 1)
    np.testing.assert_allclose(recogniser.scorer(range(45))(frames), frames, atol=0.01)


@pytest.mark.parametrize("phones", [2, 15, 16, 17, 20, 26, 33])
def test_packed_trigrams_equal_those_of_separate_histories(phones):
    scores, loop = make_case("null", phones, phones, 110)
    loop = replace(loop, self_loops=np.random.default_rng(phones).choice([0.01, 0.5, 0.99], (phones, 3)))
    flat = Grammar(
        name="flat", phones=tuple(range(phones)), order=3, log_weights=np.zeros((1 + phones + phones**2, phones))
    )
    expected = count(ExactCounter(), scores, replace(loop, grammars=[flat]))
    np.testing.assert_allclose(count(ExactCounter(), scores, loop), expected, rtol=1e-3, atol=1e-7)


@pytest.mark.online
@pytest.mark.parametrize("counts", ["exact", "best", "lattice"])
def test_a_tokenizer_counts_the_same_alone_and_in_a_bank(counts):
    frames = np.random.default_rng(7).standard_normal((200, 39)).astype(np.float32)
    grammars = [Grammar.loop("a", [0, 3, 9]), Grammar.loop("b", [3, 4, 17, 19])]
    together = make_bank(grammars, counts=counts).apply([frames], MfccSettings().prepare().frame_format)
    for number, grammar in enumerate(grammars):
        alone = make_bank([grammar], counts=counts).apply([frames], MfccSettings().prepare().frame_format)
        np.testing.assert_allclose(together.tokenizer(number).matrix.toarray(), alone.matrix.toarray(), atol=1e-3)


@pytest.mark.parametrize("scale", [0.12, 2.0])
def test_thirty_minutes_neither_underflow_nor_need_more_memory_than_two(scale):
    bank = make_bank([Grammar.loop("null", range(20))], counts={"acoustic_scale": scale})
    minute = np.random.default_rng(8).standard_normal((6000, 39)).astype(np.float32)
    one = bank.apply([minute], MfccSettings().prepare().frame_format).matrix.toarray()
    peaks = {}
    for minutes in (2, 30):
        frames = np.tile(minute, (minutes, 1))
        tracemalloc.start()
        counts = bank.apply([frames], MfccSettings().prepare().frame_format).matrix.toarray()
        peaks[minutes] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        np.testing.assert_allclose(counts, minutes * one, rtol=1e-3, atol=1e-6)
    assert 300 < one[0, :20].sum() < 2000
    assert peaks[30] < 1.2 * peaks[2]


@pytest.mark.online
def test_the_beam_prunes_a_graph_of_few_states():
    scores, search = make_case("null", 5, 10, 200)
    narrow, wide = (count(LatticeSettings(beam=beam, lattice_beam=6).prepare(), scores, search) for beam in (3, 60))
    assert 0 < np.count_nonzero(narrow) < 0.8 * np.count_nonzero(wide)
