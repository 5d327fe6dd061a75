"""Jobs outside Snakemake: `train`'s scheduler, and one job alone."""

import shutil
import subprocess
from unittest.mock import Mock

import numpy as np
import pytest
from helpers import ROOT, Project, jobs_of, speech, write_audio

from phonolid.config.loading import load_config
from phonolid.corpus.segments import read_segments
from phonolid.errors import PhonolidError
from phonolid.workflow.experiment_plan import ancestors
from phonolid.workflow.job_file import JobFile
from phonolid.workflow.presets import PRESETS
from phonolid.workflow.scheduler import Scheduler


def write_corpus(folder, speakers):
    sound = speech(rate=8000)
    lines = ["path,language,speaker"]
    for number, speaker in enumerate(speakers):
        write_audio(folder / f"{number}.wav", np.roll(sound.samples, number), rate=8000)
        lines.append(f"{number}.wav,{'ab'[number % 2]},{speaker}")
    (folder / "list.csv").write_text("\n".join(lines))


def fold_jobs(folder):
    """The jobs up to a fold table, which need no Kaldi."""
    settings = {
        "corpora": {"mine": {"manifest": str(folder / "list.csv")}},
        "experiments": {"mine": {"train": "mine", "systems": "sdc"}},
    }
    jobs = jobs_of(load_config([], settings), "mine")
    return ancestors(jobs, [output for output, job in jobs.items() if job.step == "folds"])


def test_the_scheduler_does_what_is_not_done_or_is_stale(tmp_path):
    def run():
        jobs, finished = fold_jobs(tmp_path), Mock()
        scheduler = Scheduler(jobs, tmp_path, cores=2)
        scheduler.run(finished)
        assert finished.call_count == len(scheduler.to_do)
        return [jobs[output].step for output in scheduler.to_do]

    write_corpus(tmp_path, "pqrs")
    assert (run(), run()) == (["segments", "folds"], [])
    shutil.rmtree(tmp_path / "exp/shared/folds")
    assert run() == ["folds"]
    for speakers in ("pqrt", "pqrs"):
        write_corpus(tmp_path, speakers)
        assert run() == ["segments", "folds"]


def test_new_settings_redo_an_output_whose_name_stays(tmp_path):
    write_corpus(tmp_path, "pqrs")
    (folds, job), (segments, of_segments) = list(fold_jobs(tmp_path).items())[:2]
    Scheduler({folds: job, segments: of_segments}, tmp_path, cores=2).run(lambda: None)
    assert Scheduler({folds: job.replaced(count=2), segments: of_segments}, tmp_path, cores=2).to_do == [folds]


def test_a_failed_jobs_log_ends_with_a_command_that_runs_it_alone(tmp_path):
    folder = tmp_path / "it's here"
    folder.mkdir()
    write_corpus(folder, "pqpq")
    with pytest.raises(PhonolidError, match="Too few speakers") as raised:
        Scheduler(fold_jobs(folder), folder, cores=2).run(lambda: None)
    assert "phonolid job" not in str(raised.value)
    command = Project(folder).one("exp/log/folds/*.log").read_text().splitlines()[-1]
    alone = subprocess.run(command, shell=True, capture_output=True, text=True)
    assert alone.returncode == 1 and alone.stderr.startswith("error: Too few speakers")
    debugged = subprocess.run(
        f"{command} --debug", shell=True, input="p sorted(lacking)\nq\n", capture_output=True, text=True
    )
    assert "(Pdb) [0, 1]" in debugged.stdout


def test_a_job_run_alone_writes_its_output_and_spares_other_files(tmp_path):
    write_corpus(tmp_path, "pqrs")
    output, job = list(fold_jobs(tmp_path).items())[-1]
    file, project = JobFile.of(job, output).write(tmp_path), Project(tmp_path)
    assert project.phonolid("job", file).returncode == 0 and read_segments(tmp_path / output)
    (tmp_path / output / "notes.txt").touch()
    assert "notes.txt" in project.phonolid("job", file).stderr and (tmp_path / output / "notes.txt").exists()
    assert "is not the file of a job" in project.phonolid("job", "list.csv").stderr


def test_train_reads_no_other_part_of_the_configuration(tmp_path):
    for preset in PRESETS:
        overrides = {"corpora": {"data": {"manifest": "list.csv"}}}
        config = load_config([ROOT / f"presets/{preset}.yaml"], overrides, beneath=[ROOT / "conf/presets.yaml"])
        assert f"exp/model/{preset}/model" in jobs_of(config, "model")
