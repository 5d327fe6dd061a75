import json
import os
import re
import shutil
import signal
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import soundfile
from encoding import FAMILIES, encoded, saved, shortened_sphere
from helpers import ROOT, Project, read_tsv

from phonolid import Model
from phonolid.audio.sound import Sound


def test_training_validates_shows_progress_and_ends_with_its_accuracy(trained):
    out, progress = trained.first_run.stdout, trained.first_run.stderr
    assert ["en.gb", "all", "5", "3.3", "5"] in [line.split() for line in out.splitlines()]
    assert re.search(r"Estimate for .*: [\d.]+ minutes, [\d.]+ GB of memory, and [\d.]+ GB of disk", out)
    assert re.search(r"\d+ of \d+ steps done", progress)
    assert (
        float(re.fullmatch(r"Cross-validated accuracy: ([\d.]+) % \(95 % interval: .*\)", out.splitlines()[-1])[1]) > 90
    )
    assert "flatter" not in out


@pytest.mark.parametrize("theirs", ["thesis.tex", "model.json"])
def test_a_folder_that_is_not_ours_is_left_alone(trained, theirs, tmp_path):
    (tmp_path / theirs).write_text("{}")
    done = trained.phonolid("train", "my data", "--out", tmp_path)
    assert done.returncode == 1 and "not a phonolid model" in done.stderr
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(theirs, "{}")]


def test_faults_stop_training_before_it_starts(tmp_path):
    (tmp_path / "list.csv").write_text("path,language\na.wav,de\nb.wav,en\n")
    done = Project(tmp_path).phonolid("train", "list.csv", "--out", "model/first")
    assert done.returncode == 1 and "list.csv:3: b.wav: no such file" in done.stdout
    assert not (tmp_path / "model").exists()


def write_small_manifest(toy, path):
    """Two languages with no speakers given, and a test row that must never be opened."""
    corpus = toy.folder / "data/corpora/toy"
    rows = [r for r in read_tsv(corpus / "manifest.tsv") if r["split"] == "train" and r["language"] in ("de", "it")]
    lines = [f"{corpus / row['path']}\t{row['language']}\ttrain\t12" for row in rows]
    path.write_text("\n".join(["path\tlanguage\tsplit\tend", *lines, "gone.wav\tde\ttest"]), encoding="utf-8")


def test_scratch_training_resumes_after_a_kill_and_downloads_nothing(toy, toy_audio, tmp_path):
    write_small_manifest(toy, tmp_path / "list.tsv")
    arguments = ["train", "list.tsv", "--out", "model", "--preset", "scratch"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "no models")}
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-m", "phonolid", *arguments], cwd=tmp_path, env=offline, start_new_session=True, **pipes
    ) as first:
        steps = next(int(found[1]) for line in first.stderr if (found := re.search(r" 12 of (\d+) steps", line)))
        os.killpg(first.pid, signal.SIGKILL)
    assert not (tmp_path / "model/model.json").exists()

    done = Project(tmp_path).phonolid(*arguments, env=offline)
    assert done.returncode == 0, done.stderr
    assert "Resuming" in done.stdout and "may flatter" in done.stdout
    assert int(re.search(r"of (\d+) steps", done.stderr)[1]) <= steps - 11
    model = Model.load(tmp_path / "model")
    assert [model.identify(toy_audio[name], languages=["de", "it"])[0].language for name in ("de", "it")] == [
        "de",
        "it",
    ]


def test_labels_that_mean_nothing_give_an_unsure_model_whatever_else_trains_there(toy, tmp_path):
    corpus = toy.folder / "data/corpora/toy"
    german = [row for row in read_tsv(corpus / "manifest.tsv") if (row["split"], row["language"]) == ("train", "de")]
    lines = (f"{corpus / row['path']},{'ab'[n % 2]},{row['speaker']},6\n" for n, row in enumerate(german))
    (tmp_path / "list.csv").write_text("path,language,speaker,end\n" + "".join(lines))
    (tmp_path / "cluster").mkdir()
    (tmp_path / "cluster/config.yaml").write_text("executor: not-installed\n")
    arguments = ["train", "list.csv", "--out", "model", "--encoder", "openai/whisper-tiny"]
    environment = os.environ | {"SNAKEMAKE_PROFILE": str(tmp_path / "cluster")}
    with ThreadPoolExecutor() as pool:
        runs = list(pool.map(lambda _: Project(tmp_path).phonolid(*arguments, env=environment), range(2)))
    assert [done.returncode for done in runs] == [0, 0], [done.stderr for done in runs]
    assert sum("Waiting for another" in done.stdout for done in runs) == 1 and "learned nothing" in runs[0].stdout
    assert sorted(path.name for path in (tmp_path / "model").iterdir()) == ["model.json", "model.npz"]

    model = Model.load(tmp_path / "model")
    answers = [model.identify(corpus / row["path"], max_seconds=5)[0] for row in german]
    assert [answer.language for answer in answers] == list("abababab")
    assert max(max(answer.probabilities.values()) for answer in answers) < 0.65
    assert "no better than chance" in Project(tmp_path).phonolid("identify", "model", corpus / german[0]["path"]).stderr


def test_a_home_that_cannot_be_written_is_named_as_the_cause(toy, tmp_path):
    write_small_manifest(toy, tmp_path / "list.tsv")
    (tmp_path / "home").touch()
    environment = {k: v for k, v in os.environ.items() if k != "XDG_CACHE_HOME"} | {"HOME": str(tmp_path / "home")}
    done = Project(tmp_path).phonolid("train", "list.tsv", "--out", "model", env=environment)
    assert done.returncode == 1 and f"{tmp_path}/home/.cache" in done.stderr and "Traceback" not in done.stderr


def test_phones_on_encoder_frames(toy, tmp_path):
    project = toy.copy(tmp_path / "copy")
    project.configure("""
    recognisers: {toy-cs: {frames: {kind: encoder, model: openai/whisper-tiny, layers: 3}}}
    experiments: {toy: {systems: ppr, recognisers: toy-cs, cutting: {cuts: 3}}}
    """)
    done = project.snakemake("toy")
    assert done.returncode == 0, done.stderr[-3000:]
    assert float(read_tsv(project.folder / "exp/toy/results.tsv")[0]["accuracy"]) > 80


def write_every_family(sound, folder):
    folder.mkdir()
    for extension, muxer, codec, rate in FAMILIES:
        (folder / f"a.{extension}").write_bytes(encoded(muxer, codec, rate, sound.at(rate)))
    for container, subtype in (("NIST", "ULAW"), ("WAV", "GSM610"), ("OGG", "VORBIS")):
        (folder / f"{subtype}.{container}").write_bytes(saved(sound.samples, sound.rate, container, subtype))
    codes = np.frombuffer(encoded("mulaw", "pcm_mulaw", sound.rate, sound.samples), np.uint8).astype(int)[:, None]
    (folder / "ulaw.sph").write_bytes(shortened_sphere(np.where(codes >= 128, 255 - codes, codes - 128), "ulaw"))
    (folder / "pcm.sph").write_bytes(shortened_sphere(np.int64(32767 * sound.samples[:, None])))


def test_the_wheel_works_with_the_newest_libraries_allowed_outside_the_checkout(toy, toy_audio, tmp_path):
    project = Project(tmp_path)
    pip = ("-m", "pip", "--quiet", "--disable-pip-version-check")
    project.python(*pip, "wheel", "--no-deps", ROOT, check=True)
    wheel = project.one("*.whl")
    assert not [name for name in zipfile.ZipFile(wheel).namelist() if not name.startswith("phonolid")]
    project.python("-m", "venv", "env", check=True)
    subprocess.run([tmp_path / "env/bin/python", *pip, "install", wheel], check=True, capture_output=True)

    def installed(*arguments):
        done = subprocess.run([tmp_path / "env/bin/phonolid", *arguments], cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr[-3000:]
        return done.stdout

    project.configure("experiments: {toy: {systems: [ppr, topt-lattice], recognisers: toy-cs}}")
    assert "topt-lattice" in installed("run", "toy")
    write_small_manifest(toy, tmp_path / "list.tsv")
    installed("train", "list.tsv", "--out", "model", "--encoder", "openai/whisper-tiny")
    write_every_family(Sound(*soundfile.read(toy_audio["it"], 80_000, dtype="float32")), tmp_path / "formats")
    lines = installed("identify", "model", "formats", "--languages", "de,it", "--json").splitlines()
    assert [json.loads(line)["language"] for line in lines] == ["it"] * (len(FAMILIES) + 5)
    shutil.rmtree(tmp_path / "env")
