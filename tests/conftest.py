import os

from phonolid.core.blas import ONE_THREAD

# Before NumPy is loaded, as in the commands.
os.environ.update(ONE_THREAD)

import shutil

import pytest
from helpers import ROOT, Project, read_tsv
from strict.sitecustomize import FILTERS

from phonolid.kaldi import install


def pytest_configure(config):
    """A deprecation warning from our own code is an error, here and in every process that the tests start."""
    for category, module in FILTERS:
        config.addinivalue_line("filterwarnings", f"error::{category.__name__}:{module}")
    os.environ["PYTHONPATH"] = str(ROOT / "tests/strict")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """A test is `offline` unless it is marked otherwise, or builds on a run of the recipe."""
    for item in items:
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


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """The toy experiment, run once by the real Snakefile in a folder with an awkward name."""
    project = Project(tmp_path_factory.mktemp("toy") / "it's a földer")
    project.first_run = project.phonolid("run", "toy", "--cores", "2")
    assert project.first_run.returncode == 0, project.first_run.stderr[-5000:]
    return project


@pytest.fixture(scope="session")
def toy_audio(toy):
    """A 30 s test recording in each of a few languages."""
    corpus = toy.folder / "data/corpora/toy"
    rows = (row for row in read_tsv(corpus / "manifest.tsv") if row["duration"] == "30" and row["speaker"] == "m4")
    return {row["language"]: corpus / row["path"] for row in rows}


@pytest.fixture(scope="session")
def trained(toy, tmp_path_factory):
    """The default preset with the smallest Whisper, trained from a folder of languages."""
    project, corpus = Project(tmp_path_factory.mktemp("trained")), toy.folder / "data/corpora/toy"
    for row in read_tsv(corpus / "manifest.tsv"):
        if row["split"] == "train" and row["language"] in ("de", "en.gb", "en.us", "es") and row["speaker"][0] in "mf":
            folder = project.folder / "my data" / row["language"] / row["speaker"]
            folder.mkdir(parents=True)
            shutil.copy(corpus / row["path"], folder)
    project.first_run = project.phonolid("train", "my data", "--out", "model", "--encoder", "openai/whisper-tiny")
    assert project.first_run.returncode == 0, project.first_run.stderr[-5000:]
    return project
