"""`phonolid phones`, and explanations in IPA."""

import json
import re

import numpy as np
import pytest
from helpers import ROOT, Project, speech, write_audio

import phonolid
from phonolid.errors import OptionError
from phonolid.kaldi.programs import run
from phonolid.phonotactics import espeak
from phonolid.phonotactics.confusions import edit_alignment, error_rate
from phonolid.phonotactics.ipa import Inventory
from phonolid.phonotactics.recognisers.shipped import shipped_recogniser

STORED = ROOT / "tests/stored/format-1"
RATE = 16000
SENTENCES = ("Esta mañana hacía buen tiempo", "fuimos a la estación y tomamos el primer tren")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """Two sentences, which begin at 1 s and at 6 s."""
    project, samples = Project(tmp_path_factory.mktemp("phones")), np.zeros(10 * RATE, np.float32)
    project.spans = []
    for start, text in zip((1, 6), SENTENCES, strict=True):
        spoken = speech(text, "es").samples
        samples[start * RATE :][: len(spoken)] = spoken
        project.spans.append(start + np.flatnonzero(np.abs(spoken) > 0.02)[[0, -1]] / RATE)
    write_audio(project.folder / "two words.wav", samples)
    write_audio(project.folder / "silent.wav", np.zeros(RATE))
    return project


@pytest.mark.online
def test_the_ready_model_hears_the_phones_where_they_are_spoken(project):
    done = project.phonolid("phones", "two words.wav", "--json", "silent.wav", "gone.wav")
    heard, silent, gone = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, silent["phones"], gone["error"]) == (1, [], "gone.wav: no such file")
    inventory = Inventory(shipped_recogniser().phones)
    for text, (start, end) in zip(SENTENCES, project.spans, strict=True):
        phones = [phone for phone in heard["phones"] if start - 1 < phone["start"] < end + 1]
        said = [n for word in espeak.pronounce_soundly(text, "es") for phone in word for n in inventory.spell(phone)]
        assert error_rate([edit_alignment(said, [inventory.phones.index(each["phone"]) for each in phones])]) < 45
        assert (phones[0]["start"], phones[-1]["end"]) == pytest.approx((start, end), abs=0.15)
        assert sum(each["end"] - each["start"] for each in phones) > 0.8 * (end - start)
    times = [time for phone in heard["phones"] for time in (phone["start"], phone["end"])]
    assert times == sorted(times)


@pytest.mark.online
def test_an_explanation_is_in_ipa_and_adds_up_to_what_the_n_grams_change(project):
    model = phonolid.load("ready-fast")
    (answer,) = model.identify(project.folder / "two words.wav", explain=True)
    best, runner_up = list(answer.probabilities)[:2]
    assert (best, answer.explained.against) == ("es", runner_up)
    assert {phone for clue in answer.explanation for phone in clue.ngram} <= set(shipped_recogniser().phones)
    top = model.backend.top
    deaf = model.replaced(backend=model.backend.replaced(top=top.replaced(scales=top.scales * [1, 0])))
    with_them, without = (
        np.log(chances[best] / chances[runner_up])
        for chances in (answer.probabilities, deaf.identify(project.folder / "two words.wav")[0].probabilities)
    )
    assert answer.explained.log_odds == pytest.approx(with_them, abs=0.01)
    assert answer.explained.of_ngrams == pytest.approx(with_them - without, abs=0.01)


def test_ctm_and_textgrid_hold_the_phones_of_json(project, tmp_path):
    arguments = ("phones", STORED / "scratch", "two words.wav")
    phones = [each.model_dump() for each in phonolid.load(arguments[1]).phones(project.folder / arguments[2])[0].phones]
    ctm = [line.split() for line in project.phonolid(*arguments, "--format", "ctm").stdout.splitlines()]
    assert len(ctm) > 10 and ctm == [
        ["two_words", "1", f"{each['start']:.2f}", f"{each['end'] - each['start']:.2f}", each["phone"]]
        for each in phones
    ]
    project.phonolid(*arguments, "silent.wav", "--format", "TextGrid", "--out", tmp_path, check=True)
    from praatio import textgrid

    grid = textgrid.openTextgrid(tmp_path / "two words.TextGrid", includeEmptyIntervals=False)
    assert [tuple(entry) for entry in grid.getTier("phones").entries] == [
        (p["start"], p["end"], p["phone"]) for p in phones
    ]
    assert grid.maxTimestamp == 10 and (tmp_path / "silent.TextGrid").exists()
    (tmp_path / "two words.TextGrid").write_text("corrected")
    again = project.phonolid(*arguments, "--format", "textgrid", "--out", tmp_path)
    assert "done already" in again.stderr and (tmp_path / "two words.TextGrid").read_text() == "corrected"


def test_a_topt_hears_only_its_own_phones_and_its_lattice_has_them_on_its_best_path(toy, toy_audio, tmp_path):
    folder = toy.folder / "exp/toy/topt/model"
    model = phonolid.load(folder)
    bank = model.branches[0].extractors[0]
    grammar, name = bank.grammars[0], f"toy-cs/{bank.grammars[0].name}"
    assert name in toy.phonolid("info", folder).stdout
    own, free = (
        {phone.phone for phone in model.phones(toy_audio["de"], tokenizer=each)[0].phones} for each in (name, None)
    )
    assert own <= {bank.recogniser.phones[phone] for phone in grammar.phones} and free - own
    with pytest.raises(OptionError, match="is not one of this model's tokenizers: toy-cs, toy-cs/"):
        model.phones(toy_audio["de"], tokenizer="xx")

    toy.phonolid(
        "phones", folder, toy_audio["de"], "--tokenizer", name, "--format", "lattice", "--out", tmp_path, check=True
    )
    path = run(f"lattice-best-path --acoustic-scale=0.3 ark:{toy_audio['de'].stem}.lat ark,t:-", tmp_path).decode()
    symbols = dict(line.split()[::-1] for line in (tmp_path / "phones.txt").read_text().splitlines())
    best = [symbols[number] for number in path.split()[1:]]
    assert len(best) > 100 and set(best) - {"sil"} <= {bank.recogniser.phones[phone] for phone in grammar.phones}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["two words.wav", "silent.wav", "--format", "textgrid"], "name a folder with --out"),
        (["silent.wav", "./silent.wav", "--format", "ctm"], "have one name"),
    ],
)
def test_outputs_that_would_be_mixed_up_are_refused(project, arguments, message):
    assert re.search(message, project.phonolid("phones", STORED / "scratch", *arguments).stderr)


def test_a_model_with_no_recogniser_says_so():
    model = phonolid.load(STORED / "pretrained")
    embedding = [branch for branch in model.branches if branch.classifier.kind == "embedding"]
    with pytest.raises(OptionError, match="no phone recogniser"):
        model.replaced(branches=tuple(embedding)).phones(STORED / "de.wav")
