import re
import shutil

from helpers import ROOT, jobs_of

from phonolid.config import load_config
from tools import document_settings


def example(page, language):
    return re.search(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


def test_the_settings_reference_is_current():
    assert document_settings.PAGE.read_text() == document_settings.page()


def test_the_example_configuration_plans_an_experiment(tmp_path):
    (tmp_path / "mine.yaml").write_text(example("configuration.md", "yaml"))
    assert "exp/mine/small-topt/model" in jobs_of(load_config([ROOT / "config.yaml", tmp_path / "mine.yaml"]), "mine")


def test_the_python_example_runs(trained, toy_audio):
    shutil.copy(toy_audio["de"], trained.folder / "call.wav")
    assert trained.python("-c", example("identify.md", "python"), check=True).stdout.startswith("0 ok de")


def test_the_example_of_recognisers_from_elsewhere_is_valid(tmp_path):
    (tmp_path / "mine.yaml").write_text(example("nist.md", "yaml"))
    recognisers = load_config([ROOT / "config.yaml", tmp_path / "mine.yaml"]).recognisers
    assert (recognisers["mono"].frames.energy, recognisers["hungarian"].holds) == (False, "softened")
