"""What users stored in any format must still open, and score as it did."""

import json
import os
import shutil

import numpy as np
import pytest
import soundfile
from helpers import ROOT, Project, jobs_of, write_audio

from phonolid import Model
from phonolid.config.loading import load_config
from phonolid.config.schema import Config
from phonolid.core import storage
from phonolid.core.kinds import records_within
from phonolid.errors import AudioError, ModelError, OptionError
from phonolid.inference.model_format import FORMAT

FOLDERS = [ROOT / f"tests/stored/format-{number}" for number in range(1, FORMAT + 1)]
PRESETS = ["pretrained", "scratch"]


def stored_scores(folder, name):
    """Those of `methods`, which has one part of nearly every kind, lie in its own folder."""
    return json.loads((folder / "expected.json" if name in PRESETS else folder / name / "expected.json").read_text())[
        name
    ]


@pytest.mark.parametrize("name", [*PRESETS, "methods"])
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_model_gives_its_stored_scores_and_can_be_saved_again(folder, name, tmp_path):
    opened, expected = Model.load(folder / name), stored_scores(folder, name)
    opened.save(tmp_path)
    model = Model.load(tmp_path)
    assert storage.content_digest(model) == storage.content_digest(opened)
    assert len(expected) == 3
    for clip, chances in expected.items():
        found = model.identify(folder / clip)[0].probabilities
        # Processors round differently, and the encoder's 8-bit arithmetic magnifies that.
        np.testing.assert_allclose(
            np.log([found[language] for language in chances]),
            np.log([*chances.values()]),
            atol=0.1 if name == "pretrained" else 0.01,
        )


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_configuration_still_plans_its_model(folder, preset):
    config = load_config([ROOT / "config.yaml", ROOT / f"presets/{preset}.yaml", folder / "config.yaml"])
    assert config.recognisers["asm-b"].units == 8
    assert f"exp/model/{preset}/model" in jobs_of(config, "model")


@pytest.mark.parametrize("preset", PRESETS)
def test_nothing_is_compiled_after_the_first_use_and_cores_change_no_answer(preset, tmp_path):
    model, project = FOLDERS[-1] / preset, Project(tmp_path)
    german, english = (soundfile.read(FOLDERS[-1] / name)[0] for name in ("de.wav", "en.us.wav"))
    project.phonolid("identify", model, FOLDERS[-1] / "de.wav", check=True)
    long = write_audio(tmp_path / "long.wav", np.tile(german, 220), rate=8000)
    write_audio(tmp_path / "call.flac", np.repeat(german, 6), np.repeat(english, 6), rate=48000)
    write_audio(tmp_path / "short.wav", german[:6000], rate=8000)
    watched = project.phonolid(
        "identify", model, ".", "--timeline", "--explain", "--cores", "1", env=os.environ | {"NUMBA_DEBUG_CACHE": "1"}
    )
    assert "data loaded" in watched.stdout and "data saved" not in watched.stdout
    for audio in (".", long):
        one, two = (project.phonolid("identify", model, audio, "--json", "--cores", n, check=True) for n in (1, 2))
        assert one.stdout == two.stdout and "probabilities" in one.stdout


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_new_speech_detector_changes_no_stored_model(folder, tmp_path):
    np.savez(tmp_path / "deaf.npz", np.full((251, 1), -1e-3, np.float32) * (np.arange(251) == 250)[:, None])
    german, english = (soundfile.read(folder / name)[0] for name in ("de.wav", "en.us.wav"))
    write_audio(tmp_path / "call.wav", german, english, rate=8000)
    program = f"""
import pathlib, phonolid, phonolid.audio.speech.learned as learned
learned.WEIGHTS = pathlib.Path("deaf.npz")
print([answer.to_json() for answer in phonolid.load({str(folder / "scratch")!r}).identify("call.wav")])
"""
    answers = Model.load(folder / "scratch").identify(tmp_path / "call.wav")
    expected = [answer.replaced(path="call.wav").to_json() for answer in answers]
    assert len(expected) == 2 and Project(tmp_path).python("-c", program).stdout == f"{expected}\n"


def test_no_settings_are_stored_in_a_model():
    assert not set(records_within(Model)) & set(records_within(Config))


def test_another_models_arrays_and_a_later_format_are_refused(tmp_path):
    for name in PRESETS:
        shutil.copytree(FOLDERS[-1] / name, tmp_path / name)
    shutil.copy(tmp_path / "scratch/model.npz", tmp_path / "pretrained")
    with pytest.raises(ModelError, match="not written together"):
        Model.load(tmp_path / "pretrained")
    (tmp_path / "scratch/model.npz").unlink()
    (tmp_path / "scratch/model.json").write_text(json.dumps({"format": FORMAT + 1}))
    with pytest.raises(ModelError, match="newer phonolid"):
        Model.load(tmp_path / "scratch")


@pytest.mark.parametrize(
    ("audio", "options", "error"),
    [
        ("none.wav", {}, AudioError),
        (b"no audio at all" * 9, {}, AudioError),
        ("de.wav", {"channel": 3}, AudioError),
        ("de.wav", {"languages": "xx"}, OptionError),
        ("de.wav", {"top": 0}, OptionError),
        ("de.wav", {"raw": "mulaw"}, OptionError),
        ([0.0, 0.1], {}, OptionError),
    ],
)
def test_errors_tell_bad_audio_from_bad_options(audio, options, error, monkeypatch):
    monkeypatch.chdir(FOLDERS[-1])
    with pytest.raises(error):
        Model.load("scratch").identify(audio, **options)


def test_the_commands_give_the_same_under_spawn(tmp_path):
    folder, program = (
        FOLDERS[-1],
        "import multiprocessing, runpy; multiprocessing.set_start_method('spawn'); runpy.run_module('phonolid')",
    )
    (tmp_path / "list.csv").write_text(
        "path,language\n" + "".join(f"{folder}/{name}.wav,{name}\n" for name in ("de", "it"))
    )
    for arguments in (("identify", folder / "pretrained", folder, "-"), ("evaluate", folder / "scratch", "list.csv")):
        outputs = []
        for start in (("-m", "phonolid"), ("-c", program)):
            with (folder / "it.wav").open("rb") as piped:
                outputs.append(
                    Project(tmp_path).python(*start, *arguments, "--cores", "2", stdin=piped, check=True).stdout
                )
        assert outputs[0] == outputs[1] and "it" in outputs[0]


def test_a_kind_that_this_release_lacks_is_not_called_damage(tmp_path):
    document = shutil.copytree(FOLDERS[-1] / "scratch", tmp_path / "model") / "model.json"
    document.write_text(document.read_text().replace('"kind": "mfcc"', '"kind": "lpcc"'))
    with pytest.raises(ModelError, match=r"has a part that this phonolid lacks: .*'lpcc'"):
        Model.load(document.parent)
