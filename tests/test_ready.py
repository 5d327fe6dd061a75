"""The shipped models, as a new user meets them."""

import json
import os
import shutil

import numpy as np
import pytest
from helpers import ROOT, Project, speech, write_audio

import phonolid
from phonolid.audio.speech.energy import EnergyDetectorSettings
from phonolid.cli.models import model_and_audio
from phonolid.errors import PhonolidError
from phonolid.inference import ready
from phonolid.phonotactics.recognisers import shipped
from phonolid.pretrained.decoder_graph import language_tokens
from tools.non_speech import RATE, non_speech

STORED = ROOT / "tests/stored/format-2"
SENTENCES = {
    "en": "The weather was fine this morning, so we walked to the station and took the early train to the coast.",
    "es": "Esta mañana hacía buen tiempo, así que fuimos a la estación y tomamos el primer tren hacia la costa.",
}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("ready"))
    for language, text in SENTENCES.items():
        write_audio(project.folder / f"{language}.wav", speech(text, language).samples)
    return project


@pytest.mark.online
def test_with_no_model_named_the_ready_one_answers_and_then_needs_no_hub(project, tmp_path):
    done = project.phonolid("identify", "en.wav", "--top", "1", "es.wav")
    cells = [line.split("\t") for line in done.stdout.splitlines()]
    assert [(line[1], line[3]) for line in cells] == [("en", "English"), ("es", "Spanish")], done
    cut_off = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path)}
    again = project.phonolid("identify", "ready", "en.wav", "es.wav", "--top", "1", env=cut_off)
    assert (again.stdout, again.stderr) == (done.stdout, "")
    assert phonolid.identify(project.folder / "en.wav")[0].language == "en"


@pytest.mark.online
def test_other_makes_the_rest_unknown_and_the_closest_is_named(project):
    done = project.phonolid("identify", "ready-fast", "en.wav", "es.wav", "--languages", "ES,de,other", "--json")
    english, spanish = map(json.loads, done.stdout.splitlines())
    assert (spanish["language"], "closest" in spanish) == ("es", False)
    assert (english["status"], english["language"], english["closest"]) == ("unknown", None, "en")


@pytest.mark.online
@pytest.mark.parametrize("name", ready.NAMES)
def test_a_ready_model_has_all_of_whispers_languages_and_can_be_saved_whole(project, name, tmp_path):
    model = phonolid.load(name)
    assert set(language_tokens("openai/whisper-base")) < set(model.classes) == set(model.names)
    model.save(tmp_path / "copy")
    assert phonolid.load(tmp_path / "copy").identify(project.folder / "es.wav") == model.identify(
        project.folder / "es.wav"
    )
    shutil.rmtree(tmp_path / "copy")


@pytest.mark.online
def test_a_sound_that_gets_past_the_speech_detector_still_has_no_language(project):
    model = phonolid.load("ready-fast")
    by_energy = model.replaced(speech_detectors=(EnergyDetectorSettings().prepare(),) * len(model.speech_detectors))
    knocks = non_speech("knocks", 8, np.random.default_rng(0))
    assert by_energy.replaced(non_speech=None).identify(knocks, RATE)[0].speech_seconds > 1
    assert by_energy.identify(knocks, RATE)[0].status == "no-speech"
    assert by_energy.identify(project.folder / "en.wav")[0].language == "en"


@pytest.mark.online
def test_a_ready_model_refuses_only_answers_that_it_is_unsure_of(project):
    model = phonolid.load("ready-fast")
    refusing = model.out_of_set.lowered(-1000)
    for detector, status in ((refusing, "ok"), (refusing.replaced(most_posterior=1), "unknown")):
        assert model.replaced(out_of_set=detector).identify(project.folder / "en.wav")[0].status == status


def test_info_needs_no_download(project, tmp_path):
    done = project.phonolid("info", env=os.environ | {"XDG_CACHE_HOME": str(tmp_path)})
    assert "openai/whisper-small" in done.stdout and "Kinyarwanda" in done.stdout
    assert not (tmp_path / "phonolid/graphs").exists()


def test_the_fitted_parts_are_small():
    assert 0 < sum(path.stat().st_size for path in [*ready.FOLDER.iterdir(), shipped.FOLDER / "shipped.npz"]) < 15e6


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(STORED / "scratch", "model")
    for name in ("clips", "empty"):
        (tmp_path / name).mkdir()
    for path in ("a.wav", "clips/b.wav", "model/c.wav"):
        shutil.copy(STORED / "de.wav", path)
    return tmp_path


@pytest.mark.parametrize(
    ("arguments", "model", "audio"),
    [
        ("a.wav gone.wav", "ready", "a.wav gone.wav"),
        ("-", "ready", "-"),
        ("clips a.wav", "ready", "clips a.wav"),
        ("ready-fast clips", "ready-fast", "clips"),
        ("model a.wav", "model", "a.wav"),
        ("empty a.wav", "empty", "a.wav"),
        ("model/model.json a.wav", "model/model.json", "a.wav"),
    ],
)
def test_the_default_is_taken_only_where_the_first_argument_is_audio(folder, arguments, model, audio):
    assert model_and_audio(arguments.split()) == (model, audio.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("modle a.wav", "modle: no such model or recording"),
        ("a.wav model", "The model comes first"),
        ("a.wav ready-fast", "The model comes first"),
        ("model", "name the audio"),
        ("ready", "name the audio"),
    ],
)
def test_a_misspelt_or_misplaced_model_stops_the_command(folder, arguments, message):
    with pytest.raises(PhonolidError, match=message):
        model_and_audio(arguments.split())


def test_a_model_in_the_current_folder_comes_before_a_shipped_one(folder):
    (folder / "model").rename("ready")
    assert phonolid.load("ready").classes == ("de", "en.us", "it")
