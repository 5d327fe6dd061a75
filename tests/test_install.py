"""The package as users install it: in a new environment, with the newest libraries allowed, outside the checkout."""

import json
import os
import re
import shlex
import shutil
import subprocess
import zipfile

import numpy as np
import pytest
import soundfile
from encoding import FAMILIES, encoded, saved, shortened_sphere
from helpers import ROOT, Project, speech, write_audio, write_small_manifest

from phonolid.audio.sound import Sound
from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import write_manifest

pytestmark = pytest.mark.online
PIP = ("-m", "pip", "--quiet", "--disable-pip-version-check")
STORED = ROOT / "tests/stored/format-1"


class Environment:
    def __init__(self, folder, requirement):
        self.folder, self.python = folder, folder / "env/bin/python"
        Project(folder).python("-m", "venv", "env", check=True)
        self.run(self.python, *PIP, "install", "--only-binary", ":all:", requirement)

    def run(self, *command, status=0):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        assert done.returncode == status, done.stderr[-3000:]
        return done.stderr if status else done.stdout

    def phonolid(self, *arguments, status=0):
        return self.run(self.folder / "env/bin/phonolid", *arguments, status=status)

    def assert_light_and_identifies(self):
        installed = self.run(self.python, "-m", "pip", "list", "--format", "freeze").lower()
        assert not re.search(r"kaldi|snakemake|liblinear|espeak|matplotlib|rattler|soundfile|fastapi", installed)
        expected = json.loads((STORED / "expected.json").read_text())
        for preset in ("pretrained", "scratch"):
            found = json.loads(self.phonolid("identify", STORED / preset, STORED / "de.wav", "--json"))
            assert found["probabilities"] == pytest.approx(expected[preset]["de.wav"], rel=0.1)


def write_every_family(sound, folder):
    folder.mkdir()
    for extension, muxer, codec, rate in FAMILIES:
        (folder / f"a.{extension}").write_bytes(encoded(muxer, codec, rate, sound.at(rate)))
    for container, subtype in (("NIST", "ULAW"), ("WAV", "GSM610"), ("OGG", "VORBIS")):
        (folder / f"{subtype}.{container}").write_bytes(saved(sound.samples, sound.rate, container, subtype))
    codes = np.frombuffer(encoded("mulaw", "pcm_mulaw", sound.rate, sound.samples), np.uint8).astype(int)[:, None]
    (folder / "ulaw.sph").write_bytes(shortened_sphere(np.where(codes >= 128, 255 - codes, codes - 128), "ulaw"))
    (folder / "pcm.sph").write_bytes(shortened_sphere(np.int64(32767 * sound.samples[:, None])))


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("installed"))
    project.python(*PIP, "wheel", "--no-deps", ROOT, check=True)
    wheel = project.one("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if not name.startswith("phonolid")]
    yield Environment(project.folder, wheel)
    shutil.rmtree(project.folder / "env")


def test_the_wheel_is_light_and_says_what_to_type_for_the_extras(environment, toy, toy_audio):
    tmp_path = environment.folder
    environment.assert_light_and_identifies()
    assert re.fullmatch(r"phonolid \d+\.\d+\S+\n", environment.phonolid("--version"))
    write_audio(tmp_path / "english.wav", speech().samples)
    assert environment.phonolid("identify", "english.wav").startswith("english.wav\ten\t")
    assert "mfcc" in environment.phonolid("info", STORED / "methods")

    write_every_family(Sound(*soundfile.read(toy_audio["it"], 80_000, dtype="float32")), tmp_path / "formats")
    lines = environment.phonolid(
        "identify", STORED / "scratch", "formats", "--languages", "de,it", "--json"
    ).splitlines()
    assert [json.loads(line)["language"] for line in lines] == ["it"] * (len(FAMILIES) + 5)
    write_small_manifest(toy, tmp_path / "list.tsv")
    assert (
        "gone.wav: no such file"
        in subprocess.run(
            [tmp_path / "env/bin/phonolid", "validate", "list.tsv"], cwd=tmp_path, capture_output=True, text=True
        ).stdout
    )
    (tmp_path / "one.csv").write_text(f"path,language\n{toy_audio['it']},it")
    assert "recall" in environment.phonolid("evaluate", STORED / "scratch", "one.csv")
    assert "phonolid[recipe]" in environment.phonolid("run", "toy", status=1)
    assert "phonolid[serve]" in environment.phonolid("serve", status=1)


def test_the_default_preset_trains_with_no_extra_and_no_kaldi(environment, toy, toy_audio, monkeypatch):
    monkeypatch.setenv("KALDI_ROOT", os.devnull)
    rows = [row for row in read_data(toy.folder / "data/corpora/toy/manifest.tsv") if row.language in ("de", "it")]
    write_manifest(
        environment.folder / "few.tsv", [row.replaced(end=6.0) for row in rows if row.speaker in ("m1", "f1")]
    )
    environment.phonolid("train", "few.tsv", "--out", "few", "--encoder", "openai/whisper-base")
    answer = json.loads(
        environment.phonolid("identify", "few", toy_audio["it"], "--json", "--explain", "--max-seconds", "5")
    )
    assert next(iter(answer["probabilities"])) == "it" and answer["explained"]["against"] == "de"


@pytest.mark.slow
def test_what_it_says_to_type_adds_the_recipe(environment, toy, toy_audio):
    write_small_manifest(toy, environment.folder / "list.tsv")
    train = ("train", "list.tsv", "--out", "model", "--preset", "scratch")
    environment.run(*shlex.split(environment.phonolid(*train, status=1).splitlines()[-1]))
    environment.phonolid(*train)
    assert "\tit\t" in environment.phonolid("identify", "model", toy_audio["it"], "--languages", "de,it")
    Project(environment.folder).configure("experiments: {toy: {systems: [ppr, toy-lattice], recognisers: toy-cs}}")
    assert "toy-lattice" in environment.phonolid("run", "toy")


@pytest.mark.slow
def test_a_git_address_installs_from_wheels_alone(tmp_path):
    source = tmp_path / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "data", "exp", "tests"))
    author = ("-c", "user.name=phonolid", "-c", "user.email=phonolid@example.org")
    for arguments in (("init",), ("add", "."), (*author, "commit", "--message", "All")):
        subprocess.run(["git", *arguments], cwd=source, check=True, capture_output=True)
    Environment(tmp_path, f"git+{source.as_uri()}").assert_light_and_identifies()
    shutil.rmtree(tmp_path / "env")
