"""`train` with the world's languages as its background, and `train --from`."""

import json
import shutil

import pytest
from helpers import ROOT, Project

import phonolid
from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import write_manifest
from phonolid.errors import ModelError, OptionError
from phonolid.evaluation.model_evaluation import Evaluation, evaluate_model

STORED = ROOT / "tests/stored/format-1"
SPANISH = """Esta mañana hacía buen tiempo, así que fuimos a la estación y tomamos el primer tren hacia la costa.
Los niños jugaban en la playa mientras sus padres preparaban la comida bajo una sombrilla grande.
"""


@pytest.fixture(scope="module")
def project(toy, tmp_path_factory):
    """Manifests of three speakers and half a minute a class, under labels that say nothing or mislead."""
    project = Project(tmp_path_factory.mktemp("building"))
    rows = [row for row in read_data(toy.folder / "data/corpora/toy/manifest.tsv") if row.split == "train"]

    def manifest(name, **labels):
        chosen = []
        for label, language in labels.items():
            by_speaker = {row.speaker: row for row in rows if row.language == language and row.speaker[0] in "mf"}
            chosen += [row.replaced(language=label, end=10.0) for row in list(by_speaker.values())[:3]]
        write_manifest(project.folder / name, chosen)

    manifest("two.tsv", sales="de", it="en.us")
    manifest("third.tsv", support="es")
    manifest("more.tsv", SALES="de")
    manifest("named.tsv", German="de", mine="en.us")
    project.first_run = project.phonolid("train", "two.tsv", "--out", "model")
    assert project.first_run.returncode == 0, project.first_run.stderr[-3000:]
    return project


def test_the_smallest_model_knows_what_its_classes_cover_and_names_another_language(project, toy_audio):
    assert "by their sound: it: en; sales: de." in project.first_run.stdout
    paths = [toy_audio[language] for language in ("de", "en.us", "es")]
    answers = map(json.loads, project.phonolid("identify", "model", *paths, "--json").stdout.splitlines())
    assert [(answer["language"], answer.get("closest")) for answer in answers] == [
        ("sales", None),
        ("it", None),
        (None, "es"),
    ]
    assert project.phonolid("identify", "model", paths[2]).stdout.rstrip().endswith("\tclosest: Spanish")
    assert json.loads(project.phonolid("info", "model", "--json").stdout)["languages"]["it"]["covers"] == ["en"]


def test_a_new_class_is_no_longer_unknown_and_the_old_ones_stay(project, toy_audio):
    done = project.phonolid("train", "third.tsv", "--from", "model", "--out", "three")
    assert "'support' is a new class" in done.stdout, done
    model = phonolid.load(project.folder / "three")
    answers = [model.identify(toy_audio[language], explain=True)[0] for language in ("de", "en.us", "es")]
    assert [answer.language for answer in answers] == ["sales", "it", "support"] and answers[2].explanation
    assert model.provenance.started_from == "model" and list(model.provenance.languages) == ["it", "sales", "support"]
    seen = [*read_data(project.folder / "two.tsv"), *read_data(project.folder / "third.tsv")]
    assert evaluate_model(model, seen, Evaluation(include_seen=True), 1)["recall"] == {
        "it": 100,
        "sales": 100,
        "support": 100,
    }
    assert all(model.training_fingerprints.overlaps(seen))


def test_a_language_from_text_joins_those_that_were_heard(project, toy_audio, tmp_path):
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/es.txt").write_text(SPANISH * 3)
    model = phonolid.train(
        None, tmp_path / "m", start_from=project.folder / "model", text=tmp_path / "texts", quiet=True
    )
    answers = [model.identify(toy_audio[name], max_seconds=8, explain=True)[0] for name in ("de", "en.us", "es")]
    assert [answer.language for answer in answers] == ["sales", "it", "es"]
    assert answers[2].explained.of_ngrams > 0 and "es (" in project.phonolid("info", tmp_path / "m").stdout
    with pytest.raises(ModelError, match="Add them first"):
        phonolid.train(project.folder / "third.tsv", tmp_path / "n", start_from=tmp_path / "m")


def test_more_speech_may_replace_the_model_that_it_starts_from_and_keeps_its_n_grams(project, toy_audio, tmp_path):
    folder = shutil.copytree(project.folder / "model", tmp_path / "model")
    before = phonolid.load(folder)
    after = phonolid.train(project.folder / "more.tsv", folder, start_from=folder, quiet=True)
    assert after.classes == before.classes and after.identify(toy_audio["de"], explain=True)[0].explanation
    assert after.provenance.languages["sales"].minutes == pytest.approx(
        2 * before.provenance.languages["sales"].minutes
    )


def test_the_ready_model_takes_a_language_by_its_name_and_warns_of_one_that_it_has(project, toy_audio):
    done = project.phonolid("train", "named.tsv", "--from", "ready-fast", "--out", "wider")
    assert "'German' is added to the model's 'de'" in done.stdout, done
    assert "'mine' sounds like the model's 'en'" in done.stdout
    model = phonolid.load(project.folder / "wider")
    assert model.classes == (*phonolid.load("ready-fast").classes, "mine")
    chances = [
        each.identify(toy_audio["de"], languages=["de", "nl"])[0].probabilities["nl"]
        for each in (model, phonolid.load("ready-fast"))
    ]
    assert chances[0] < chances[1]
    assert "on the added speech" in project.phonolid("info", "wider").stdout


def test_a_model_of_format_1_can_be_added_to(project, tmp_path):
    model = phonolid.train(project.folder / "third.tsv", tmp_path / "m", start_from=STORED / "pretrained", quiet=True)
    assert model.classes[-1] == "support" and model.identify(STORED / "de.wav")[0].probabilities["support"] < 0.5


def test_what_cannot_be_added_to_is_refused_before_any_audio_is_read(tmp_path):
    with pytest.raises(ModelError, match="nothing can be added to it"):
        phonolid.train(tmp_path / "none.tsv", tmp_path / "m", start_from=STORED / "scratch")
    with pytest.raises(ModelError, match="holds no model"):
        phonolid.train(tmp_path / "none.tsv", tmp_path / "m", start_from=tmp_path / "redy")
    with pytest.raises(OptionError, match="takes no --preset or --encoder"):
        phonolid.train(tmp_path / "none.tsv", tmp_path / "m", start_from="ready", preset="scratch")
    assert not (tmp_path / "m").exists()
