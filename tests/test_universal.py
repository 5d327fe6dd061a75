"""The universal recogniser: its inventory, its criterion, and its training on frames whose phones are known."""

import itertools

import numpy as np
import pytest
from helpers import read_tsv, segment
from scipy.special import softmax

from phonolid.core.network import TimeDelayNetwork
from phonolid.errors import PhonolidError
from phonolid.phonotactics import espeak
from phonolid.phonotactics.confusions import edit_alignment, error_counts
from phonolid.phonotactics.counting.best import phone_starts
from phonolid.phonotactics.ipa import Inventory, as_ipa
from phonolid.phonotactics.recognisers import time_delay_training
from phonolid.phonotactics.recognisers.mutual_information import posteriors
from phonolid.phonotactics.recognisers.time_delay_training import INPUT_STEP, Example, Trainer
from phonolid.phonotactics.recognisers.training_data import RecogniserData
from phonolid.phonotactics.recognisers.universal import UniversalSettings


@pytest.mark.parametrize(
    ("symbol", "phone"),
    [("tS", "tʃ"), ("tɕh", "tɕʰ"), ("onɡ", "oŋ"), ("ss", "sː"), ("nʲʲ", "nʲ"), ("k`", "kʼ"), ("t͡s", "ts"), ("ç", "ç")],
)
def test_espeaks_own_spellings_become_ipa(symbol, phone):
    assert as_ipa(symbol) == phone


def test_a_rare_phone_loses_its_diacritics_or_falls_into_parts():
    inventory = Inventory.of(["a", "i", "k", "aː", "ŋ", "ã", "ː"] * 2 + ["kʰ"], least=2)
    assert inventory.phones == ("sil", "a", "aː", "i", "k", "ã", "ŋ")
    spelt = {symbol: [inventory.phones[n] for n in inventory.spell(symbol)] for symbol in ("kʰ", "aːi", "ɴ", "ãː", "ʘ")}
    assert spelt == {"kʰ": ["k"], "aːi": ["aː", "i"], "ɴ": ["ŋ"], "ãː": ["ã"], "ʘ": []}


@pytest.mark.parametrize(
    ("voice", "text", "message"),
    [
        ("ja", "これは日本の本です", "would spell it out"),
        ("th", "สวัสดีครับ", "garbles Thai"),
        ("my", "မင်္ဂလာပါ", "crashes"),
        ("en-us", "привет мир", "cannot read 'привет'"),
        ("de", "Er sagte 你好", "cannot read '你好'"),
        ("ru", "this is all in English", "another language"),
    ],
)
def test_what_espeak_would_misread_is_refused(voice, text, message):
    with pytest.raises(PhonolidError, match=message):
        espeak.pronounce_soundly(text, voice)


@pytest.mark.parametrize(
    ("voice", "text"),
    [("ja", "こんにちは、ラーメン"), ("de", "Das Baby hat 50 % für 3 €"), ("hi", "नमस्ते दुनिया"), ("cmn", "你好")],
)
def test_what_it_can_read_is_not(voice, text):
    assert espeak.pronounce_soundly(text, voice) == espeak.pronounce(text) != []


def test_an_edit_alignment_has_both_strings_and_the_least_distance():
    def distance(one, other):
        if not (one and other):
            return len(one) + len(other)
        keep = distance(one[1:], other[1:]) + (one[0] != other[0])
        return min(keep, 1 + distance(one[1:], other), 1 + distance(one, other[1:]))

    random = np.random.default_rng(0)
    for _ in range(60):
        said, heard = (random.integers(4, size=random.integers(7)).tolist() for _ in range(2))
        pairs = edit_alignment(said, heard)
        said, heard = ([phone for phone in string if phone] for string in (said, heard))
        assert [[phone for phone in side if phone] for side in pairs.T.tolist()] == [said, heard]
        assert sum(error_counts([pairs]).values()) - len(said) == distance(said, heard)


def brute_force(likelihoods, strings):
    """The total weight and the posteriors of all alignments of these strings of phones."""
    frames, _, phones = likelihoods.shape
    found = np.zeros(likelihoods.shape)
    for string in strings:
        states = [(state, phone) for phone in string for state in range(3)]
        for cuts in itertools.combinations(range(1, frames), len(states) - 1):
            path = (np.arange(frames), *np.repeat(states, np.diff([0, *cuts, frames]), axis=0).T)
            found[path] += likelihoods[path].prod() / phones ** len(string)
    return found[0].sum(), found / found[0].sum()


@pytest.mark.parametrize("loop", [False, True])
def test_the_posteriors_are_those_of_all_paths(loop):
    likelihoods = np.random.default_rng(0).random((13, 3, 3)).astype(np.float32)
    if loop:
        phones, strings = [0, 1, 2], [s for size in range(1, 5) for s in itertools.product(range(3), repeat=size)]
    else:
        phones, pauses = [0, 2, 0, 1, 0], itertools.product([(), (0,)], repeat=3)
        strings = [(*first, 2, *second, 1, *third) for first, second, third in pauses]
    total, expected = brute_force(likelihoods, strings)
    log_total, found = posteriors(likelihoods, np.array(phones), loop)
    assert log_total == pytest.approx(np.log(total), abs=1e-4)
    np.testing.assert_allclose(found, expected, atol=1e-5)
    assert not posteriors(likelihoods[:5], np.array([0, 2, 1, 0]), False)[1].any()


def test_the_gradients_are_those_of_the_criterion():
    random, trainer = np.random.default_rng(0), Trainer(5, 8, 4, 2, 3, seed=0)
    trainer.output.weights[:] = random.normal(0, 0.5, trainer.output.weights.shape)
    example = Example(random.integers(-40, 40, (9, 5)).astype(np.int8), np.array([0, 1, 2, 0]))
    scale, weight = time_delay_training.ACOUSTIC_SCALE, time_delay_training._MMI_WEIGHT

    def criterion(targets=None):
        scores = trainer.output.apply(trainer.network.apply(example.inputs * np.float64(INPUT_STEP))).reshape(-1, 3, 3)
        likelihoods = np.exp(scale * (scores - trainer.log_priors))
        of_transcript, wanted = posteriors(likelihoods, example.transcript, False)
        mmi = posteriors(likelihoods, np.arange(3), True)[0] - of_transcript
        cross_entropy = -np.sum((wanted if targets is None else targets) * np.log(softmax(scores, axis=(1, 2))))
        return cross_entropy + weight * mmi / scale, wanted

    before, targets = criterion()
    _, gradients, _ = trainer.gradients(example, [np.ones((9, 8), np.float32)] * 2, None)
    for layer, gradient in zip([*trainer.network.layers, trainer.output], gradients, strict=True):
        step = 1e-4 * random.normal(size=layer.weights.shape).astype(np.float32)
        layer.weights[:] += step
        assert criterion(targets)[0] - before == pytest.approx(np.sum(step * gradient.weights), rel=0.05)
        layer.weights[:] -= step


def test_it_learns_from_texts_alone_where_each_phone_is(tmp_path):
    random, sounds = np.random.default_rng(0), {}
    segments, features, truths = [], [], []
    for number in range(160):
        language = ("es", "it")[number % 2]
        text = " ".join(random.choice(["mano", "pila", "suma", "lupo", "kasi", "fimo", "nuka", "polu"], 4))
        phones = [phone for word in espeak.pronounce_soundly(text, language) for phone in word]
        # Two frames are too few for three states, but for the subframes.
        lengths = random.integers(2, 6, len(phones))
        means = [sounds.setdefault(phone, random.normal(size=12)) for phone in phones]
        features.append((np.repeat(means, lengths, axis=0) + random.normal(0, 0.3, (lengths.sum(), 12))).astype("f4"))
        segments.append(segment(f"{number}.wav", language, speaker=f"s{number % 20}", text=text))
        truths.append((phones, lengths.cumsum() - lengths))
    segments[-1] = segment("thai.wav", "th", text="สวัสดี")
    settings = UniversalSettings(corpus="any", least_phone_count=5, width=32, bottleneck=16, epochs=12)
    recogniser = settings.fit(RecogniserData(segments, features, tmp_path))
    assert isinstance(recogniser.projection, TimeDelayNetwork)
    assert [(row["segment"], row["reason"]) for row in read_tsv(tmp_path / "refused.tsv")] == [
        ("thai.wav", "eSpeak garbles Thai")
    ]
    assert {row["language"]: float(row["per"]) < 8 for row in read_tsv(tmp_path / "per.tsv")} == {
        "es": True,
        "it": True,
    }
    counts = recogniser.confusions.counts
    assert counts.trace() > 0.9 * counts.sum()
    states = recogniser.align(features[0])
    firsts = [first for first in phone_starts(states) if states[first] >= 3]
    assert [recogniser.phones[state // 3] for state in states[firsts]] == truths[0][0]
    assert np.abs(np.array(firsts) / 2 - truths[0][1]).mean() < 1
