import io
import itertools
import json
import multiprocessing
import os
import pickle
import shutil
import subprocess
import sys
import tracemalloc
from unittest.mock import Mock

import numpy as np
import pytest
import soundfile
from encoding import cut_short, encoded
from helpers import Project, read_tsv, row, write_audio, write_container
from scipy.special import softmax

from phonolid import Model, PhonolidError
from phonolid.audio.decoders import open_tracks
from phonolid.audio.sound import Sound
from phonolid.audio.tracks import Samples
from phonolid.cli.main import main
from phonolid.evaluation.model_evaluation import Evaluation, evaluate_model
from phonolid.inference.candidates import Candidates
from phonolid.inference.timeline import viterbi_smoothing
from tools.non_speech import KINDS, non_speech

RATE = 8000


@pytest.fixture(scope="module")
def model(trained):
    return Model.load(trained.folder / "model")


@pytest.fixture(scope="module")
def clips(toy_audio):
    return {language: soundfile.read(path, dtype="float32")[0][: 10 * RATE] for language, path in toy_audio.items()}


def likeliest(answer):
    return next(iter(answer.probabilities))


def test_paths_and_samples_of_any_type_get_the_same_answer(model, toy_audio):
    (answer,) = model.identify(toy_audio["de"])
    assert (answer.status, answer.language, answer.channel, answer.path) == ("ok", "de", 0, str(toy_audio["de"]))
    assert sum(answer.probabilities.values()) == pytest.approx(1) and set(answer.probabilities) == {"de", "en", "es"}
    for dtype in ("int16", "int32", "float64"):
        (again,) = model.identify(*soundfile.read(toy_audio["de"], dtype=dtype))
        assert again.probabilities == pytest.approx(answer.probabilities)


@pytest.mark.parametrize(
    ("name", "rate", "codec"),
    [
        ("a.wav", 44100, "PCM_24"),
        ("a.flac", 48000, "PCM_16"),
        ("a.mp3", 32000, "MPEG_LAYER_III"),
        ("a.ogg", 16000, "OPUS"),
        ("a.nist", 8000, "ULAW"),
        ("a.m4a", 44100, "aac"),
        ("a.mp4", 48000, "aac"),
        ("a.mkv", 48000, "libopus"),
    ],
)
@pytest.mark.parametrize("gain", [1, 10**-1.5])
def test_any_format_rate_and_level_gets_the_same_language(model, clips, name, rate, codec, gain, tmp_path):
    samples = gain * Sound(clips["es"], RATE).at(rate)
    if codec.isupper():
        write_audio(tmp_path / name, samples, rate=rate, subtype=codec)
    else:
        write_container(tmp_path / name, samples, rate, codec)
    assert [answer.language for answer in model.identify(tmp_path / name)] == ["es"]


@pytest.mark.parametrize("kind", list(KINDS))
def test_other_sounds_get_no_language_and_do_not_change_one(model, clips, kind):
    sound = non_speech(kind, 40, np.random.default_rng(3))
    (alone,), (before,), (plain,) = (
        model.identify(s, RATE) for s in (sound, np.append(sound, clips["de"]), clips["de"])
    )
    assert (alone.status, alone.language, alone.probabilities) == ("no-speech", None, {})
    assert before.language == plain.language == "de"
    assert before.speech_seconds == pytest.approx(plain.speech_seconds, abs=0.6)


def test_too_little_gets_no_language(model, clips, tmp_path):
    (tmp_path / "empty.wav").touch()
    for path in (tmp_path / "empty.wav", write_audio(tmp_path / "header.wav", np.zeros(0))):
        assert model.identify(path, timeline=True, explain=True)[0].status == "no-speech"
    syllable = clips["de"][RATE:][: RATE // 4]
    assert [model.identify(s, RATE)[0].status for s in (syllable, syllable[:5])] == ["too-short"] * 2
    assert model.identify(np.pad(syllable, RATE), RATE)[0].status in ("too-short", "no-speech")
    assert model.identify(clips["de"][RATE : 2 * RATE], RATE)[0].probabilities


def test_each_channel_that_differs_gets_its_own_answer(model, clips):
    def heard(*channels, **options):
        return [(a.channel, a.language) for a in model.identify(np.column_stack(channels), RATE, **options)]

    german, spanish = clips["de"], clips["es"]
    assert heard(german, spanish) == [(0, "de"), (1, "es")]
    assert heard(german, german) == heard(german, -german) == heard(german, 0 * german) == [(0, "de")]
    assert heard(german, spanish, channel=1) == [(1, "es")]
    with pytest.raises(PhonolidError, match="no channel 2"):
        heard(german, spanish, channel=2)


def test_the_operating_point(model, clips):
    def answer(language, **options):
        return model.identify(clips[language], RATE, **options)[0]

    strangers = [answer(language) for language in ("it", "nl", "pt")]
    assert any(a.status == "unknown" and a.language is None and a.probabilities for a in strangers)
    assert all(answer(language, languages=["DE", "es"]).language in ("de", "es") for language in ("it", "nl", "pt"))
    assert answer("de", priors={"de": 0}).language != "de"
    assert answer("de", min_confidence=1).status == "unknown"
    assert list(answer("de", top=1).probabilities) == ["de"]
    assert set(answer("en.us", level="dialect").probabilities) == {"de", "en.gb", "en.us", "es"}
    with pytest.raises(PhonolidError, match=r"'ge'.* de, en, en.gb, en.us, es"):
        answer("de", languages="ge")
    with pytest.raises(TypeError, match="min_confidance"):
        answer("de", min_confidance=1)
    (first,) = model.identify(np.concatenate([clips["es"], *[clips["de"]] * 4]), RATE, max_seconds=5)
    assert (likeliest(first), first.speech_seconds) == ("es", 5)


def test_given_priors_replace_a_models_own_and_the_rest_keep_their_proportions():
    own = np.log([0.5, 0.3, 0.2])

    def chances(**priors):
        return softmax(Candidates(list("abc"), None, [], priors, own).log_posteriors(own[None])[0])

    np.testing.assert_allclose(chances(), [0.5, 0.3, 0.2])
    np.testing.assert_allclose(chances(a=0.9), [0.9, 0.06, 0.04])
    np.testing.assert_allclose(chances(a=1, b=1, c=2), [0.25, 0.25, 0.5])


def test_other_stands_for_the_rest_unless_it_is_a_class():
    candidates = Candidates(["a", "b.x", "b.y", "c"], None, ["B", "Other"], {})
    assert (candidates.names, candidates.is_other.tolist()) == (["a", "b", "c"], [True, False, True])
    candidates = Candidates(["a", "b", "other"], None, ["b", "other"], {})
    assert (candidates.names, candidates.is_other.any()) == (["b", "other"], False)


def test_priors_by_hand():
    def chances(**priors):
        candidates = Candidates(["a", "b.x", "b.y", "c"], None, [], priors)
        return softmax(candidates.log_posteriors(np.log([[1.0, 1, 3, 1]]))[0])

    np.testing.assert_allclose(chances(), [1 / 4, 2 / 4, 1 / 4])
    np.testing.assert_allclose(chances(a=0.8), np.array([0.8, 0.2, 0.1]) / 1.1)
    np.testing.assert_allclose(chances(a=8, b=1, c=1), chances(a=0.8))
    with pytest.raises(PhonolidError, match="sum to at most 1"):
        chances(a=0.8, b=0.8)


def test_the_timeline_finds_the_changes(model, clips):
    (answer,) = model.identify(np.concatenate([clips["de"], clips["es"], clips["en.us"]]), RATE, timeline=True)
    assert [span.language for span in answer.timeline] == ["de", "es", "en"]
    np.testing.assert_allclose([(s.start, s.end) for s in answer.timeline], [(0, 10), (10, 20), (20, 30)], atol=1.5)


@pytest.mark.parametrize("seed", range(10))
def test_the_steadiest_path_equals_brute_force(seed):
    evidence = 3 * np.random.default_rng(seed).standard_normal((6, 3))
    paths = itertools.product(range(3), repeat=6)
    best = max(paths, key=lambda path: evidence[range(6), path].sum() - 4 * np.count_nonzero(np.diff(path)))
    assert tuple(viterbi_smoothing(evidence)) == best


@pytest.mark.parametrize("system", ["ppr", "topt-information", "ppr-gmm"])
def test_explanations_name_phones_heard_during_the_speech(toy, clips, system):
    recipe = Model.load(toy.folder / f"exp/toy/{system}/model")
    (answer,) = recipe.identify(np.pad(clips["de"], (20 * RATE, 0)), RATE, explain=True)
    weights = [clue.weight for clue in answer.explanation]
    assert len(weights) == 10 and weights == sorted(weights, reverse=True) and weights[-1] > 0
    phones = {bank.recogniser.name: bank.recogniser.phones for b in recipe.branches for bank in b.extractors}
    for clue in answer.explanation:
        assert set(clue.ngram) <= set(phones[clue.tokenizer.partition("/")[0]])
        assert clue.heard_at and all(19.9 <= time <= 30 for time in clue.heard_at)


def test_contributions_sum_to_the_score(toy, clips):
    recipe = Model.load(toy.folder / "exp/toy/topt-information/model")
    classifier, statistics = recipe.branches[0].classifier, recipe.extract([Sound(clips["de"], RATE)])[0]
    scores = classifier.apply(statistics)[0] - [own.biases for own in classifier.svm_sets]
    contrast, scales = np.arange(6.0), 1.0 + np.arange(len(scores))
    assert classifier.vector(statistics) @ classifier.column_weights(contrast, scales) == pytest.approx(
        scales @ scores @ contrast, abs=1e-2
    )


def test_memory_does_not_grow_with_the_recording(toy, clips, tmp_path):
    recipe, peaks = Model.load(toy.folder / "exp/toy/ppr/model"), {}
    for minutes in (10, 40):
        path = write_audio(tmp_path / "long.wav", np.tile(clips["de"], 6 * minutes), rate=RATE)
        tracemalloc.start()
        (answer,) = recipe.identify(path)
        peaks[minutes] = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert likeliest(answer) == "de" and answer.speech_seconds > 45 * minutes
    assert peaks[40] < 1.1 * peaks[10]


def test_one_bad_file_does_not_stop_the_others(trained, toy_audio, tmp_path):
    (tmp_path / "bad\n.wav").write_text("no audio")
    done = trained.phonolid("identify", "model", toy_audio["de"], tmp_path, "gone.wav", toy_audio["es"], "--json")
    lines = [json.loads(line) for line in done.stdout.splitlines()]
    assert (done.returncode, done.stderr) == (1, "")
    assert [(line["status"], line["language"]) for line in lines] == [
        ("ok", "de"),
        ("error", None),
        ("error", None),
        ("ok", "es"),
    ]
    assert list(lines[0]) == ["path", "channel", "status", "language", "probabilities", "speech_seconds"]
    plain = trained.phonolid("identify", "model", toy_audio["de"], tmp_path, "--timeline", "--explain")
    assert [line.split("\t")[1] for line in plain.stdout.splitlines() if line[0] != " "] == ["de", "error"]
    assert " s  de  " in plain.stdout and " encoder  at " in plain.stdout


def test_a_moved_model_needs_no_network_home_or_kaldi(trained, toy_audio, tmp_path):
    moved = shutil.copytree(trained.folder / "model", tmp_path / "moved")
    assert sorted(path.name for path in moved.iterdir()) == ["model.json", "model.npz"]
    assert "/" not in (moved / "model.json").read_text().replace("openai/whisper-tiny", "")
    (tmp_path / "home").mkdir(mode=0o555)
    bare = {name: value for name, value in os.environ.items() if name.startswith("OPENBLAS")}
    bare |= {"HOME": str(tmp_path / "home"), "HF_HUB_OFFLINE": "1", "KALDI_ROOT": str(tmp_path / "none")}
    done = Project(tmp_path).phonolid("identify", "moved", toy_audio["es"], env=bare)
    assert done.stdout.split("\t")[1] == "es" and not list((tmp_path / "home").iterdir())


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("model.npz", lambda data: data[:1000], "damaged"),
        ("model.npz", lambda data: data[:99999] + bytes(99) + data[100098:], "damaged"),
        ("model.json", lambda data: data[:100], "damaged"),
        ("model.json", lambda data: data.replace(b'"format": 2', b'"format": 3'), "newer phonolid"),
        ("model.json", lambda data: data.replace(b'"de", ', b"", 1), "damaged"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(trained, toy_audio, name, damage, message, tmp_path):
    copy = shutil.copytree(trained.folder / "model", tmp_path / "copy")
    (copy / name).write_bytes(damage((copy / name).read_bytes()))
    done = trained.phonolid("identify", copy, toy_audio["de"])
    assert done.returncode == 1 and message in done.stderr and "Traceback" not in done.stderr


def test_evaluate_gives_the_recipes_results(toy):
    arguments = ("evaluate", "exp/toy/topt/model", "data/corpora/toy/manifest.tsv")
    found = json.loads(toy.phonolid(*arguments, "--json").stdout)
    table = [line for line in read_tsv(toy.folder / "exp/toy/results.tsv") if line["system"] == "topt"]
    assert set(table[0]) <= set(found) and found["accuracy"] == float(table[0]["accuracy"])
    for ours, recipes in zip(found["results"], table, strict=True):
        assert [ours[k] for k in ("segments", "eer", "cavg", "cllr")] == pytest.approx(
            [float(recipes[k]) for k in ("segments", "eer", "cavg", "cllr")]
        )
    assert set(found["recall"]) == {"de", "en", "es", "it", "nl"} and sum(found["confusions"]["pt"].values()) == 30
    assert found["statuses"]["out_of_set"]["unknown"] / 30 > found["statuses"]["known"].get("unknown", 0) / 180
    assert "en.gb" in toy.phonolid(*arguments, "--level", "dialect").stdout


def test_bytes_and_file_objects_get_the_files_answer(model, toy_audio, clips):
    path = toy_audio["es"]
    with path.open("rb") as file:
        answers = [model.identify(audio)[0] for audio in (path, file, path.read_bytes(), io.BytesIO(path.read_bytes()))]
    assert [answer.path for answer in answers] == [str(path), str(path), None, None]
    assert all(answer.probabilities == answers[0].probabilities for answer in answers)
    assert model.identify(clips["es"].tobytes(), raw="f32le:8000")[0].language == "es"
    with pytest.raises(PhonolidError, match="raw="):
        model.identify(clips["es"].tobytes(), RATE)


def test_a_model_that_has_been_used_can_be_sent_to_other_processes(model, toy_audio):
    paths = [toy_audio["de"], toy_audio["es"]]
    expected = list(map(model.identify, paths))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert [answers[0].language for answers in pool.map(model.identify, paths)] == ["de", "es"]
    assert pickle.loads(pickle.dumps(model)).identify(paths[0]) == expected[0]


def test_standard_input_tracks_and_lost_audio_on_the_command_line(trained, clips, tmp_path):
    (tmp_path / "=1+1.flac").write_bytes(cut_short(encoded("flac", "flac", RATE, clips["de"])))
    (tmp_path / "film.mkv").write_bytes(encoded("matroska", "aac", RATE, clips["es"], clips["de"]))
    command = [sys.executable, "-m", "phonolid", "identify", trained.folder / "model", "-", ".", "--raw", "mulaw:8000"]

    def run(*options):
        call = encoded("mulaw", "pcm_mulaw", RATE, clips["es"])
        return subprocess.run([*command, *options], input=call, cwd=tmp_path, capture_output=True, check=True).stdout

    piped, cut, *tracks = map(json.loads, run("--json").splitlines())
    assert (piped["path"], piped["language"], cut["language"]) == ("-", "es", "de") and "warning" not in piped
    assert [(line["track"], line["language"]) for line in tracks] == [(0, "es"), (1, "de")]
    _, cut_line, _, last = (line.split("\t") for line in run().decode().splitlines())
    assert cut_line[0] == "./=1+1.flac" and cut_line[4] == cut["warning"] and "audio was lost" in cut["warning"]
    assert last[:2] == ["film.mkv (track 1, channel 1)", "de"]


def test_an_unforeseen_failure_is_that_files_error_line(trained, toy_audio, monkeypatch, capsys):
    monkeypatch.setattr(
        "phonolid.audio.recording.open_tracks", Mock(side_effect=[TypeError("new API"), [Samples([], RATE)]])
    )
    arguments = [trained.folder / "model", toy_audio["de"], toy_audio["de"], "--json", "--cores", "1"]
    monkeypatch.setattr(sys, "argv", ["phonolid", "identify", *map(str, arguments)])
    assert main() == 1
    failed, other = map(json.loads, capsys.readouterr().out.splitlines())
    assert "TypeError: new API" in failed["error"] and other["status"] == "no-speech"


@pytest.mark.parametrize("command", ["identify", "evaluate"])
def test_arguments_in_the_wrong_order_are_named(trained, toy_audio, command):
    done = trained.phonolid(command, toy_audio["de"], "model")
    assert done.returncode == 1 and "is not a model, but model is. The model comes first" in done.stderr


def test_evaluate_opens_a_long_file_once_for_its_rows_in_any_order(model, clips, tmp_path, monkeypatch):
    samples = np.concatenate([clips["de"], clips["es"], np.zeros(10 * RATE)])
    paths = [write_container(tmp_path / name, samples, RATE, "aac") for name in ("a.m4a", "b.m4a")]
    starts = np.random.default_rng(0).permutation([0, 5, 10, 15, 25]).tolist()
    rows = [
        row(path, "es" if 10 <= s < 20 else "de", id=f"{path}{s}", start=s, end=s + 5) for s in starts for path in paths
    ]
    monkeypatch.setattr("phonolid.audio.recording.open_tracks", opening := Mock(side_effect=open_tracks))
    found = evaluate_model(model, rows, Evaluation(), 1)
    assert opening.call_count == 4 and found["results"][0]["accuracy"] == 80
    assert found["confusions"] == {"de": {"de": 4, "no-speech": 2}, "es": {"es": 4}}
