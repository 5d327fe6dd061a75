"""What reruns, what an interrupted run leaves, and how the job graph grows."""

import os
import re
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress

import numpy as np
import psutil
import pytest
from helpers import ROOT, Project, copy_package, read_tsv, scores_of

from phonolid.config.outputs import OUTPUTS
from phonolid.core.parallel import usable_cores

SMALL = """
corpora: {small: {manifest: small.tsv, shards: 3}}
recognisers: {units: {kind: asm, units: 24}}
systems: {small: {recognisers: units, grammars: {kind: topt, size: 10, tokenizers: 2}}}
experiments: {small: {train: small, tests: small, systems: small, folds: 2}}
"""


def small_project(toy, folder):
    corpus, project = toy.folder / "data/corpora/toy", Project(folder)
    rows = (
        r for r in read_tsv(corpus / "manifest.tsv") if r["language"] in ("de", "es", "it") and r["speaker"][0] == "m"
    )
    lines = (f"{corpus / row['path']}\t{row['language']}\t{row['speaker']}\t{row['split']}\n" for row in rows)
    (folder / "small.tsv").write_text("path\tlanguage\tspeaker\tsplit\n" + "".join(lines))
    project.configure(SMALL)
    return project


@pytest.fixture(scope="module")
def small(toy, tmp_path_factory):
    project = small_project(toy, tmp_path_factory.mktemp("small"))
    assert project.snakemake("small", "--cores", "1").returncode == 0
    return project


def assert_resumes_to_the_same(project, small):
    done = project.snakemake("small")
    assert done.returncode == 0, done.stderr[-3000:]
    np.testing.assert_array_equal(*(scores_of(own, "small", "small", "small") for own in (project, small)))
    assert len({(own.folder / "exp/small/results.tsv").read_text() for own in (project, small)}) == 1


def start(project):
    command = [sys.executable, "-m", "snakemake", "small", "--snakefile", ROOT / "Snakefile", "--cores", "2"]
    return subprocess.Popen(
        command, cwd=project.folder, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, process_group=0
    )


@pytest.mark.parametrize("kills", [3, pytest.param(20, marks=pytest.mark.slow)])
def test_a_killed_run_resumes_to_the_same_results_on_other_cores(toy, small, tmp_path, kills):
    project, random, landed = small_project(toy, tmp_path), np.random.default_rng(kills), 0
    while landed < kills:
        with start(project) as process:
            jobs = (line for line in process.stderr if line.startswith("Job ") and "stats" not in line)
            for _ in range(random.integers(1, 2 + 30 // kills)):
                next(jobs, None)
            time.sleep(random.uniform(0, 1.5))
            if process.poll() is None:
                # Sometimes Snakemake alone dies, and its jobs live on.
                (os.kill if random.random() < 0.3 else os.killpg)(process.pid, signal.SIGKILL)
                landed += 1
            else:
                assert_resumes_to_the_same(project, small)
                for name in ("exp", "data"):
                    shutil.rmtree(tmp_path / name)
    assert_resumes_to_the_same(project, small)


def test_a_run_that_cannot_write_resumes_to_the_same_results(toy, small, tmp_path):
    project = small_project(toy, tmp_path)
    full = project.snakemake("small", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000,) * 2))
    assert full.returncode and "File too large" in full.stderr and "Traceback" not in full.stderr
    assert not list(tmp_path.glob("data/features/small-train*"))
    assert_resumes_to_the_same(project, small)


def test_a_job_that_is_killed_says_so(toy, tmp_path):
    project = small_project(toy, tmp_path)
    with start(project) as run:
        while run.poll() is None:
            with suppress(psutil.Error):
                servers = (own for own in psutil.Process(run.pid).children() if "forkserver" in str(own.cmdline()))
                for job in (job for server in servers for job in server.children()):
                    job.kill()
            time.sleep(0.02)
        errors = run.stderr.read()
    assert run.returncode and "was killed" in errors[-600:]
    assert "Traceback" not in errors


def test_a_second_run_in_the_same_folder_is_refused(toy, tmp_path):
    project = small_project(toy, tmp_path)
    with start(project) as first:
        next(line for line in first.stderr if line.startswith("Execute"))
        os.killpg(first.pid, signal.SIGSTOP)
        second = project.snakemake("small")
        os.killpg(first.pid, signal.SIGKILL)
    assert second.returncode and "Another run is at work" in second.stderr


def test_each_step_is_a_target_and_can_be_forced(toy, small, tmp_path):
    rules = small.snakemake("--list-rules").stdout.split()
    assert all(f"small.{step}" in rules for step in OUTPUTS if not step.startswith(("papers", "archive")))
    assert set(small_project(toy, tmp_path).planned("small.features")) == {"source", "segments", "features"}
    assert small.planned("small.backend", "--forcerun", "classifier") == {"classifier": 1, "backend": 1}
    assert small.planned("small", "--cores", "32") == {}


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("systems: small,", "systems: [small, ppr], recognisers: units,"),
        ("tests: small,", "tests: [small, again],"),
    ],
)
def test_a_new_system_or_test_runs_only_its_own_jobs(small, tmp_path, old, new):
    project = small.copy(tmp_path / "copy")
    project.configure(
        SMALL.replace(old, new).replace("shards: 3}", "shards: 3}, again: {manifest: small.tsv, channel: 0, shards: 1}")
    )
    planned = project.planned("small")
    own = {"counts": 3, "classifier": 1, "backend": 1}
    if "again" in new:
        own = dict.fromkeys(["segments", "features", "kaldi_data", "overlap", "counts"], 1)
    assert planned == own | dict.fromkeys(
        ["parts", "scores", "results", "languages", "comparisons", "trials", "report", "typeset"], 1
    )


@pytest.mark.parametrize(
    ("source", "first", "spared"),
    [
        ("backends/logistic.py", "backend", {"counts", "classifier"}),
        ("phonotactics/counting/exact.py", "counts", {"features"}),
    ],
)
def test_changed_code_reruns_its_stage_and_what_follows(small, tmp_path, source, first, spared):
    project = small.copy(tmp_path / "copy")
    code = copy_package(project.folder)
    with (code / source).open("a") as file:
        file.write("# A comment.\n")
    assert project.planned("small") == {}
    with (code / source).open("a") as file:
        file.write("CHANGED = True\n")
    planned = set(project.planned("small"))
    assert {first, "scores", "results"} <= planned and not planned & spared


def test_the_job_graph_does_not_grow_with_the_rows(toy, tmp_path):
    project = small_project(toy, tmp_path)
    few = project.planned("small")
    with (tmp_path / "small.tsv").open("a") as file:
        file.writelines(f"{n}.wav\tde\ts{n}\ttrain\n" for n in range(50_000))
    assert project.planned("small") == few


def test_a_reworded_docstring_or_message_reruns_nothing(small, tmp_path):
    project = small.copy(tmp_path / "copy")
    code = copy_package(project.folder)
    for source in code.rglob("*.py"):
        source.write_text(
            re.sub(r'(^ *"""|Error\(\s*f?"|description=")(?=.*\w)', r"\1Now ", source.read_text(), flags=re.M)
        )
    assert "Now Short-time" in (code / "audio/spectra.py").read_text() and project.planned("small") == {}


@pytest.mark.parametrize("folder", ["data/corpora/kept", "data/corpora/kept/discs", "elsewhere"])
def test_a_corpus_in_the_recipes_own_folder_is_never_removed(tmp_path, folder):
    project, call = Project(tmp_path), tmp_path / "data/corpora/kept/discs/LDC96S59/train/ta_4001.sph"
    call.parent.mkdir(parents=True)
    call.write_text("precious")
    project.configure(f"""
    corpora: {{kept: {{script: callfriend, options: {{folder: {folder}}}}}}}
    experiments: {{own: {{train: kept, systems: sdc}}}}
    """)
    done = project.snakemake("own.corpus", "--forcerun", "corpus")
    assert done.returncode and "data/corpora/kept" in done.stderr and "move " in done.stderr.lower()
    assert call.read_text() == "precious" and "Traceback" not in done.stderr


def test_a_file_left_in_an_output_stops_only_the_run_that_would_remove_it(small, tmp_path):
    project = small.copy(tmp_path / "copy")
    notes = project.folder / "exp/small/small/model/notes/best.txt"
    notes.parent.mkdir()
    notes.write_text("precious")
    assert project.snakemake("small", "--forcerun", "results").returncode == 0
    done = project.snakemake("small", "--forcerun", "classifier")
    assert done.returncode and "model holds notes/best.txt" in done.stderr and notes.exists()


def test_a_profiles_cores_are_not_overridden(tmp_path):
    (tmp_path / "many").mkdir()
    (tmp_path / "many/config.yaml").write_text("cores: 400\n")
    command = ["-m", "snakemake", "help", "--snakefile", ROOT / "Snakefile"]
    given, default = (Project(tmp_path).python(*command, *more).stderr for more in (["--profile", "many"], []))
    assert "Provided cores: 400" in given and f"Provided cores: {usable_cores()}" in default


def test_the_rate_of_jobs_is_limited_only_if_the_user_asks(tmp_path):
    project = Project(tmp_path)
    project.configure("folders: {}")
    show = "rule show:\n    run:\n        print('limited:', bool(workflow.scheduler.job_rate_limiter))"
    (tmp_path / "Snakefile").write_text(f"include: {str(ROOT / 'Snakefile')!r}\n{show}\n")
    command = ("-m", "snakemake", "show", "--cores", "1", "--force-use-threads")
    assert "limited: False" in project.python(*command).stdout
    assert "limited: True" in project.python(*command, "--max-jobs-per-timespan", "7/1s").stdout
