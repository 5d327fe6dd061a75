"""What users stored in any format must still open, and score as it did."""

import json
import os

import numpy as np
import pytest
import soundfile
from helpers import ROOT, Project, jobs_of, write_audio

from phonolid import Model
from phonolid.config.loading import load_config
from phonolid.inference.model_format import FORMAT

FOLDERS = [ROOT / f"tests/stored/format-{number}" for number in range(1, FORMAT + 1)]
PRESETS = ["pretrained", "scratch"]


@pytest.mark.parametrize("preset", PRESETS)
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_stored_model_gives_its_stored_scores(folder, preset):
    model, expected = Model.load(folder / preset), json.loads((folder / "expected.json").read_text())[preset]
    assert len(expected) == 3
    for clip, chances in expected.items():
        found = model.identify(folder / clip)[0].probabilities
        # Processors round differently, and the encoder's 8-bit arithmetic magnifies that.
        np.testing.assert_allclose(np.log([found[name] for name in chances]), np.log([*chances.values()]), atol=0.1)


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
