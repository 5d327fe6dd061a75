import os

from phonolid.core.blas import ONE_THREAD

# Before NumPy is loaded, as in the commands.
os.environ.update(ONE_THREAD)

import pickle
import shutil

import pytest
from helpers import ROOT, Project, read_tsv
from strict.sitecustomize import FILTERS

from phonolid.core.locks import locked
from phonolid.kaldi import install


def pytest_configure(config):
    """A deprecation warning from our own code is an error, here and in every process that the tests start."""
    for category, module in FILTERS:
        config.addinivalue_line("filterwarnings", f"error::{category.__name__}:{module}")
    os.environ["PYTHONPATH"] = str(ROOT / "tests/strict")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is `offline` unless it is marked otherwise, or builds on a run of the recipe. One of `lre07` is slow."""
    for item in items:
        if "lre07" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
        marks = {mark.name for mark in item.iter_markers()}
        if not {"toy", "mini"} & set(item.fixturenames) and not {"online", "slow"} & marks:
            item.add_marker(pytest.mark.offline)


@pytest.fixture(autouse=True)
def cut_off(request, monkeypatch):
    """An offline test finds no Kaldi and no model hub, so one that needs them fails on every machine."""
    if request.node.get_closest_marker("offline"):
        monkeypatch.setenv("KALDI_ROOT", os.devnull)
        monkeypatch.setenv("HF_HUB_OFFLINE", "1")
        monkeypatch.setattr(install, "_search_path", install._search_path.__wrapped__)


def made_once(tmp_path_factory, name, make):
    """A copy of the project on which `make` gave the `first_run`, in whichever of pytest's workers came first."""
    own = tmp_path_factory.getbasetemp()
    shared = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "once"
    record = shared / f"{name}.pickle"
    with locked(shared / f"{name}.lock"):
        project = Project(shared / name)
        if not record.exists():
            record.write_bytes(pickle.dumps(make(project)))
    first_run = pickle.loads(record.read_bytes())
    assert first_run.returncode == 0, first_run.stderr[-5000:]
    copy = project.copy(tmp_path_factory.mktemp("copy") / name)
    copy.first_run = first_run
    return copy


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """The toy experiment, run once by the real Snakefile in a folder with an awkward name."""
    return made_once(tmp_path_factory, "it's a földer", lambda project: project.phonolid("run", "toy", "--cores", "2"))


@pytest.fixture(scope="session")
def toy_audio(toy):
    """A 30 s test recording in each of a few languages."""
    corpus = toy.folder / "data/corpora/toy"
    rows = (row for row in read_tsv(corpus / "manifest.tsv") if row["duration"] == "30" and row["speaker"] == "m4")
    return {row["language"]: corpus / row["path"] for row in rows}


@pytest.fixture(scope="session")
def trained(toy, tmp_path_factory):
    """The default preset with the smallest Whisper, trained from a folder of languages."""
    corpus = toy.folder / "data/corpora/toy"

    def train(project):
        for row in read_tsv(corpus / "manifest.tsv"):
            is_wanted = row["language"] in ("de", "en.gb", "en.us", "es") and row["speaker"][0] in "mf"
            if row["split"] == "train" and is_wanted:
                folder = project.folder / "my data" / row["language"] / row["speaker"]
                folder.mkdir(parents=True)
                shutil.copy(corpus / row["path"], folder)
        return project.phonolid("train", "my data", "--out", "model", "--encoder", "openai/whisper-tiny")

    return made_once(tmp_path_factory, "trained", train)
