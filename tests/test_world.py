"""The experiment that builds the ready models, in miniature."""

import numpy as np
import pytest
from helpers import ROOT, Project, assert_scores_as_the_recipe_did, read_tsv
from scipy.special import softmax

from phonolid import Model
from phonolid.audio.recording import Recording
from phonolid.config.loading import load_config
from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import write_manifest
from phonolid.corpus.world import english_names, log_speaker_priors
from phonolid.errors import PhonolidError
from phonolid.features.encoder import Encoder
from phonolid.inference import ready
from phonolid.inference.pipeline import Shortcut
from tools import pack_ready

PRESET = ROOT / "presets/ready.yaml"
MINIATURE = """
corpora:
  fleurs: {replace: true, manifest: first.tsv, shards: 1}
  common-voice: {replace: true, manifest: second.tsv, shards: 1}
  words: {manifest: words.tsv, shards: 1}
  toy: {replace: true, manifest: test.tsv, shards: 1}
recognisers:
  universal: {corpus: words, frames: &base {model: openai/whisper-tiny, layers: [-1]}, width: 32, epochs: 2}
systems:
  base-frames: {rank: 8, frames: *base}
  base-decoder: {rank: 8, frames: *base}
  small-frames: {rank: 8, frames: &small {model: openai/whisper-tiny, layers: [2, -1]}}
  small-decoder: {rank: 8, frames: *small}
experiments:
  world: {tests: toy, untrained: [eu, de]}
"""


@pytest.fixture(scope="module")
def world(toy, tmp_path_factory):
    """Only the first collection has Spanish, and neither has Basque."""
    project = Project(tmp_path_factory.mktemp("world"))
    rows = [
        row.replaced(end=5.0) for row in read_data(toy.folder / "data/corpora/toy/manifest.tsv") if row.duration > 5
    ]
    rows = [row for row in rows if row.language in ("de", "es", "it", "en.us")]
    training = [row for row in rows if row.split == "train"]
    write_manifest(project.folder / "first.tsv", [row for row in training if row.speaker[0] == "m"])
    second = [row for row in training if row.speaker[0] != "m" and row.language != "es"]
    write_manifest(project.folder / "second.tsv", second)
    write_manifest(project.folder / "test.tsv", [row for row in rows if row.split == "test" and row.duration == 30])
    write_manifest(project.folder / "words.tsv", read_data(toy.folder / "data/corpora/toy-fr/manifest.tsv")[::2])
    (project.folder / "miniature.yaml").write_text(MINIATURE)
    done = project.snakemake("--configfile", PRESET, "miniature.yaml", "--", "world")
    assert done.returncode == 0, done.stderr[-3000:]
    return project


@pytest.fixture(scope="module")
def model(world):
    return Model.load(world.folder / "exp/world/ready/model")


def test_the_model_has_names_priors_and_whispers_further_languages(world, model):
    assert model.classes == ("de", "en.us", "es", "eu", "it")
    assert model.names == {"de": "German", "en": "English", "es": "Spanish", "eu": "Basque", "it": "Italian"}
    assert np.argsort(model.log_priors).tolist() == [3, 4, 0, 2, 1] and not model.backend.top.offsets.any()
    assert list(model.held_out_recalls) == ["de", "en", "es", "it"]
    assert float(read_tsv(world.folder / "exp/world/results.tsv")[0]["accuracy"]) > 70


def test_it_scores_as_the_recipe_did(world, tmp_path, monkeypatch):
    assert_scores_as_the_recipe_did(world, "world", "ready", tmp_path, monkeypatch)


@pytest.mark.parametrize(("least_posterior", "encoders"), [(0, 1), (2, 2)])
def test_the_second_encoder_runs_only_where_the_first_is_unsure(
    world, model, toy_audio, monkeypatch, least_posterior, encoders
):
    cascade = model.replaced(shortcut=Shortcut(**dict(model.shortcut) | {"least_posterior": least_posterior}))
    alone = Model.load(world.folder / "exp/world/ready-fast/model") if encoders == 1 else model.replaced(shortcut=None)
    with Recording(toy_audio["it"]) as recording:
        sound = recording.sound(0, 0, 1.5)
    expected = alone.score(alone.extract([sound])).log_likelihoods
    np.testing.assert_allclose(cascade.score(cascade.extract([sound])).log_likelihoods, expected, atol=1e-6)
    widths, frames = [], Encoder.frames
    monkeypatch.setattr(Encoder, "frames", lambda self, *inputs: widths.append(self.width) or frames(self, *inputs))
    (answer,) = cascade.identify(sound.samples, sound.rate, level="dialect", explain=True)
    # The explanation hears the first encoder once more, for the times of its n-grams.
    assert widths == [*[384, 768][:encoders], 384]
    assert [answer.probabilities[name] for name in model.classes] == pytest.approx(softmax(expected[0]), abs=1e-4)


def test_windows_are_scored_alike_whether_or_not_the_second_encoder_is_spared(model, toy_audio):
    with Recording(toy_audio["it"]) as recording:
        windows = [recording.sound(0, start, start + 1.2) for start in range(6)]
    statistics = model.extract(windows)
    first = model.replaced(shortcut=model.shortcut.replaced(least_posterior=0)).score(statistics)
    median = float(np.median(softmax(first.log_likelihoods, axis=1).max(axis=1)))
    cascade = model.replaced(shortcut=model.shortcut.replaced(least_posterior=median))
    expected = cascade.score(statistics).log_likelihoods
    np.testing.assert_allclose(cascade.score_each(windows).log_likelihoods, expected, atol=1e-4)


def test_a_packed_model_answers_as_the_whole_one_does(world, model, toy_audio, tmp_path, monkeypatch):
    first, second = model.front_ends
    altered = first.replaced(source=first.source.replaced(layers=(1,)))
    with pytest.raises(SystemExit, match=r"would not give front_ends\.0"):
        pack_ready.pack(model.replaced(front_ends=(altered, second)), tmp_path, "ready")
    fast = Model.load(world.folder / "exp/world/ready-fast/model")
    pack_ready.pack(fast, tmp_path, "ready-fast")
    pack_ready.pack(model, tmp_path, "ready", [("ready-fast", fast)])
    assert (tmp_path / "ready.npz").stat().st_size < 1e6
    monkeypatch.setattr(ready, "FOLDER", tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    packed, whole = (each.identify(toy_audio["it"], max_seconds=1)[0] for each in (Model.load("ready"), model))
    assert packed.probabilities == pytest.approx(whole.probabilities, abs=2e-3)


def test_priors_follow_a_power_of_the_numbers_of_speakers():
    english, basque, latin = log_speaker_priors(["en.us", "eu", "la"], 0.5)
    assert 20 < np.exp(english - basque) < 60 and -np.inf < latin < basque
    assert english_names(["yue", "zh.taiwan", "no"]) == {"no": "Norwegian", "yue": "Cantonese", "zh": "Chinese"}
    with pytest.raises(PhonolidError, match="ISO 639 codes, unlike 'klingon1'"):
        english_names(["de", "klingon1"])


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("experiments: {world: {train: fleurs}}", "two or more corpora"),
        ("experiments: {world: {folds: 5}}", "`untrained` needs"),
        ("experiments: {world: {systems: sdc}}", "the system `sdc` cannot bear"),
        ("systems: {base-decoder: {frames: {layers: [2]}}}", "must end with -1"),
        ("systems: {base-decoder: {frames: {window_seconds: 30}}}", "30 s at most"),
    ],
)
def test_settings_that_cannot_work_are_refused(tmp_path, settings, message):
    (tmp_path / "mine.yaml").write_text(settings)
    with pytest.raises(PhonolidError, match=message):
        load_config([ROOT / "config.yaml", PRESET, tmp_path / "mine.yaml"])
