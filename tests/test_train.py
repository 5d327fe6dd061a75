import datetime
import json
import os
import re
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.metadata import version

import pytest
from helpers import Project, read_tsv, write_small_manifest

from phonolid import Model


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


def test_scratch_training_resumes_after_a_kill_and_downloads_nothing(toy, toy_audio, tmp_path):
    write_small_manifest(toy, tmp_path / "list.tsv")
    arguments = ["train", "list.tsv", "--out", "model", "--preset", "scratch"]
    offline = os.environ | {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "no models")}
    pipes = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        [sys.executable, "-m", "phonolid", *arguments], cwd=tmp_path, env=offline, start_new_session=True, **pipes
    ) as first:
        steps = next(int(found[1]) for line in first.stderr if (found := re.search(r" 1[2-9] of (\d+) steps", line)))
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


@pytest.mark.slow
def test_phones_on_encoder_frames(toy, tmp_path):
    project = toy.copy(tmp_path / "copy")
    project.configure("""
    recognisers: {toy-cs: {frames: {kind: encoder, model: openai/whisper-tiny, layers: 3}}}
    experiments: {toy: {systems: ppr, recognisers: toy-cs, cutting: {cuts: 3}}}
    """)
    done = project.snakemake("toy")
    assert done.returncode == 0, done.stderr[-3000:]
    assert float(read_tsv(project.folder / "exp/toy/results.tsv")[0]["accuracy"]) > 80


@pytest.mark.slow
def test_a_script_with_no_main_guard_trains_and_evaluates_under_spawn(toy, tmp_path):
    folder = tmp_path / "it's $HOME"
    project = Project(folder)
    write_small_manifest(toy, folder / "list.tsv")
    (folder / "seen.tsv").write_text((folder / "list.tsv").read_text().replace("\ttrain", "\ttest").rpartition("\n")[0])
    (folder / "script.py").write_text("""
import json, multiprocessing, phonolid
multiprocessing.set_start_method("spawn")
model = phonolid.train("list.tsv", "model", encoder="openai/whisper-tiny", cores=2, quiet=True)
print(json.dumps(phonolid.evaluate(model, "seen.tsv", cores=2)))
""")
    done = project.python("script.py")
    assert done.returncode == 0 and "steps done" not in done.stderr, done.stderr[-3000:]
    findings = json.loads(done.stdout)
    assert findings["results"] == [] and findings["seen_in_training"]["shared"] == {"recording": 16}


def test_a_model_records_how_it_was_made(trained):
    facts = json.loads(trained.phonolid("info", "model", "--json", check=True).stdout)
    assert (facts["format"], facts["preset"], facts["version"]) == (2, "pretrained", version("phonolid"))
    assert abs(datetime.date.fromisoformat(facts["date"]) - datetime.date.today()).days <= 1
    assert "en" in facts["languages"]["en.gb"].pop("covers")
    assert facts["languages"]["en.gb"] == {"minutes": 3.33, "speakers": 5}
    assert list(facts["held_out_recalls"]) == ["de", "en", "es"]
    assert min(facts["held_out_recalls"].values()) <= facts["held_out_accuracy"]
    (encoder,) = facts["encoders"]
    assert encoder["name"] == "openai/whisper-tiny" and re.fullmatch("[0-9a-f]{40}", encoder["revision"])
    assert encoder["licence"] == "apache-2.0" and "licence apache-2.0" in trained.phonolid("info", "model").stdout
    stored = (trained.folder / "model/model.json").read_text()
    assert "my data" not in stored and '"m1"' not in stored


def test_evaluate_sets_training_recordings_and_speakers_apart(toy, tmp_path):
    corpus = toy.folder / "data/corpora/toy"
    rows = [
        row for row in read_tsv(corpus / "manifest.tsv") if row["language"] == "de" and row["duration"] in ("40", "3")
    ]
    trained_on, *_, same_name, new = rows
    shutil.copy(corpus / trained_on["path"], tmp_path / "renamed.wav")
    lines = ["renamed.wav,de,someone", f"{corpus / same_name['path']},de,M1", f"{corpus / new['path']},de,else"]
    (tmp_path / "list.csv").write_text("\n".join(["path,language,speaker", *lines]))
    arguments = ("evaluate", "exp/toy/ppr/model", tmp_path / "list.csv")
    done = toy.phonolid(*arguments, "--json")
    found = json.loads(done.stdout)
    assert found["segments"] == 1 and found["seen_in_training"]["shared"] == {"recording": 1, "speaker": 1}
    assert found["seen_in_training"]["results"][0]["segments"] == 2 and "--include-seen" in done.stderr
    assert "Set apart" in toy.phonolid(*arguments).stdout
    assert json.loads(toy.phonolid(*arguments, "--json", "--include-seen").stdout)["segments"] == 3
