"""Languages from text: the bigram models, the reading of a folder of texts, and `train --text`."""

import json
import sys

import numpy as np
import pytest
from helpers import ROOT, Project, examples, statistics

import phonolid
from phonolid.classifiers.bigrams import Bigrams, BigramSettings
from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import write_manifest
from phonolid.errors import ModelError, OptionError, PhonolidError
from phonolid.phonotactics import texts
from phonolid.phonotactics.confusions import Confusions
from phonolid.phonotactics.ipa import Inventory
from phonolid.phonotactics.recognisers.shipped import shipped_recogniser

sys.path.append(str(ROOT / "local"))
from toy_words import WORDS

GERMAN = "Der Zug nach Köln fährt heute eine halbe Stunde später ab.\nÜber den Wolken scheint die Sonne.\n" * 5


def counts_of(*rows):
    """Statistics of silence and two phones, from each row's nine bigrams."""
    return statistics([[0, 0, 0, *row] for row in rows], [[3, 9]])


def test_bigram_scores_match_a_worked_example():
    training = examples(counts_of([9, 9, 9, 9, 6, 2, 9, 2, 0], [0, 0, 0, 0, 0, 2, 0, 2, 6]), [0, 1])
    model = BigramSettings().fit(training).replaced(bigram_relevance=2, unigram_relevance=0)
    # The first class has P(a) = 0.8 and P(a | a) = (6 + 2 * 0.8) / 10. Both together have (6 + 2 * 0.5) / 12.
    expected = 3 * np.log([0.76 / (7 / 12), (2 * 0.2 / 4) / (7 / 12)]) / np.sqrt(1 + 3)
    np.testing.assert_allclose(model.apply(counts_of([5, 5, 5, 5, 3, 0, 5, 0, 0]))[0, 0], expected, rtol=1e-5)
    long, longer = (model.apply(counts_of([0, 0, 0, 0, count, 0, 0, 0, 0])) for count in (1e3, 1e5))
    np.testing.assert_allclose(long, longer, rtol=0.01)


def test_more_speech_gives_what_all_of_it_would_have_and_a_class_with_none_scores_0():
    rows, labels = np.random.default_rng(0).integers(1, 9, (6, 9)), [0, 1, 0, 1, 0, 3]
    first = BigramSettings().fit(examples(counts_of(*rows[:3]), labels[:3]))
    extended = first.extended(examples(counts_of(*rows[3:]), labels[3:]), np.ones(4))
    whole = BigramSettings().fit(examples(counts_of(*rows), labels))
    np.testing.assert_allclose(extended.apply(counts_of(*rows)), whole.apply(counts_of(*rows)), atol=1e-6)
    assert (
        whole.knows(np.arange(4)).tolist() == [True, True, False, True]
        and not whole.apply(counts_of(*rows))[..., 2].any()
    )
    assert Bigrams.untrained(3).with_text(rows[:2]).apply(counts_of(*rows)).shape == (6, 1, 2)


def test_expected_bigrams_follow_the_confusions():
    counts = 100 * np.eye(5)
    counts[1, [1, 3]], counts[2, 0] = 50, 100
    expected = Confusions(counts=counts).expected_bigrams(np.tile([1, 2, 4], 100), np.zeros((5, 5)))
    # Phone 2 is lost half of the time, which brings 1 and 4 together, and 1 is often heard as 3.
    assert expected.sum() == pytest.approx(250, rel=0.03) and not expected[0].any() and not expected[:, 0].any()
    assert expected[1, 4] > expected[1, 3] and expected[4, 3] > expected[4, 2]


def spoken(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, content in files.items():
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return texts.pronounce_folder(folder, Inventory(shipped_recogniser().phones), 1)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("DE.TXT", "\ufeff" + GERMAN.replace("\n", "\r\n\r\n")),
        ("German.txt", GERMAN.replace("ö", "o\u0308").replace(" ", "\u00a0 ")),
        ("de_AT.txt", GERMAN.replace("\n", "\r")),
        ("deu.txt", GERMAN),
    ],
)
def test_a_text_as_people_save_and_name_it_gives_the_same_phones(tmp_path, name, content):
    (found,) = spoken(tmp_path / "other", **{name: content, ".DS_Store": ""}).values()
    np.testing.assert_array_equal(found.phones, spoken(tmp_path / "clean", **{"de.txt": GERMAN})["de"].phones)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"th.txt": "สวัสดีครับ"}, r"th.txt:1: eSpeak garbles Thai.*th.lexicon"),
        ({"ja.txt": "\nこれは日本の本です"}, "ja.txt:2: .* would spell it out"),
        ({"yo.txt": "Bawo ni"}, "has no voice for 'yo'"),
        ({"de.txt": "Guten Tag"}, "has only 8 phones"),
        ({"de.txt": GERMAN.encode("cp1252")}, "de.txt:1: not UTF-8"),
        ({"de.docx": ""}, "neither a plain text"),
        ({"yo.lexicon": "a a"}, "has no text yo.txt"),
        ({"en.txt": "hello", "en.lexicon": "hello HH AH0 L OW1"}, "'HH', which is no IPA"),
        ({}, "is empty"),
    ],
)
def test_what_cannot_be_pronounced_is_refused_with_its_cause(tmp_path, files, message):
    with pytest.raises(PhonolidError, match=message):
        spoken(tmp_path, **files)


def test_a_lexicon_serves_where_espeak_has_no_voice_and_what_it_lacks_is_counted(tmp_path):
    found = spoken(
        tmp_path, **{"yo.txt": "Bawo ni, oko? " * 40 + "xx", "yo.lexicon": "bawo b a w o\nni n i\noko ˈo k o"}
    )
    phones = shipped_recogniser().phones
    assert "".join(phones[number] for number in found["yo"].phones) == "bawonioko" * 40
    assert "'xx' is not in the lexicon" in found["yo"].remarks[0]


def test_a_crash_of_espeak_is_a_fault_of_that_file(tmp_path, monkeypatch):
    monkeypatch.setattr(texts, "pronounced", lambda *_: __import__("os")._exit(1))
    with pytest.raises(PhonolidError, match=r"de\.txt: eSpeak crashed"):
        spoken(tmp_path, **{"de.txt": GERMAN})


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("text"))
    for folder, languages in (("texts", ("de", "es", "it")), ("italian", ("it",))):
        (project.folder / folder).mkdir()
        for language in languages:
            (project.folder / folder / f"{language}.txt").write_text(WORDS[language] * 2)
    return project


def test_a_model_from_text_alone_knows_the_speech(project, toy_audio):
    done = project.phonolid("train", "--text", "texts", "--out", "model")
    assert "not measured: de, es, it" in done.stdout, done
    model = phonolid.load(project.folder / "model")
    answers = [model.identify(toy_audio[name], max_seconds=8, explain=True)[0] for name in model.classes]
    assert [answer.language for answer in answers] == ["de", "es", "it"]
    assert answers[0].explained.share == pytest.approx(1, abs=0.01)
    facts = json.loads(project.phonolid("info", "model", "--json").stdout)
    assert facts["held_out_accuracy"] is None and facts["from_text"]["de"] > 200


def test_one_language_of_recordings_mixes_with_one_of_text(project, toy, toy_audio):
    rows = [row for row in read_data(toy.folder / "data/corpora/toy/manifest.tsv") if row.split == "train"]
    write_manifest(project.folder / "de.tsv", [row.replaced(end=6.0) for row in rows if row.language == "de"][:2])
    model = phonolid.train(
        project.folder / "de.tsv", project.folder / "mixed", text=project.folder / "italian", quiet=True
    )
    assert [model.identify(toy_audio[name], max_seconds=8)[0].language for name in ("de", "it")] == ["de", "it"]


def test_what_cannot_learn_from_text_says_so(project, tmp_path):
    italian = project.folder / "italian"
    with pytest.raises(ModelError, match="cannot learn from text"):
        phonolid.train(None, tmp_path / "m", start_from=ROOT / "tests/stored/format-1/scratch", text=italian)
    with pytest.raises(OptionError, match="needs the universal recogniser"):
        phonolid.train(None, tmp_path / "m", preset="scratch", text=italian)
    with pytest.raises(PhonolidError, match="two languages or more"):
        phonolid.train(None, tmp_path / "m", text=italian)
    with pytest.raises(OptionError, match="Name the recordings"):
        phonolid.train(None, tmp_path / "m")
    assert not (tmp_path / "m").exists()
