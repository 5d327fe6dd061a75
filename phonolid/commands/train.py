"""`phonolid train`: the recipe's own rules, run in a work folder inside the model's."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TextIO

from phonolid.commands.estimate import estimate
from phonolid.commands.validate import show
from phonolid.commands.work_folder import work_folder
from phonolid.corpus.data import read_data, warn_of_ignored_columns
from phonolid.corpus.manifest import Row, write_manifest
from phonolid.corpus.validation import validate
from phonolid.errors import PhonolidError
from phonolid.model import Model
from phonolid.stages.workflow import RECIPE, failures, snakemake
from phonolid.text import user_path

_MINUTES_A_SHARD = 15
# Copies multiply time, memory and disk, and are there to stretch scarce data.
_MOST_MINUTES_COPIED = 360


def main(
    data: Path, out: Path, preset: str, encoder: str | None, channel: int | None, allow_commands: bool, cores: int
) -> int:
    if encoder and preset == "scratch":
        raise PhonolidError("--preset scratch uses no encoder.")
    with work_folder(out) as work:
        print(f"Checking {data} ...")
        listed = read_data(data, channel, work.path / "audio" if allow_commands else None)
        warn_of_ignored_columns(data)
        report = validate(listed, cores, hear_test_rows=False)
        show(report)
        if report.faults:
            raise PhonolidError("Nothing was trained. Correct the faults above first.")
        if not report.heard:
            raise PhonolidError(f"{data}: has only test rows, which are never trained on")
        rows = [heard.row for heard in report.heard if heard.has_speech]
        minutes = sum(heard.seconds for heard in report.heard) / 60

        print(f"{'Resuming' if work.resumed else 'Training'} the {preset} preset on {minutes:.1f} minutes of audio.")
        speech_hours = sum(heard.speech_seconds for heard in report.heard) / 3600
        print(estimate(preset, speech_hours, minutes <= _MOST_MINUTES_COPIED, cores, shutil.disk_usage(out).free))
        _configure(work.path, rows, minutes, encoder)
        made = Path(f"exp/model/{preset}/model")
        _run(work.path, made, preset, cores, work.log)
        model = Model.load(work.path / made)
        model.save(out)

    print(f"The model is in {out}.")
    _show_accuracy(model, rows)
    return 0


def _show_accuracy(model: Model, rows: Sequence[Row]) -> None:
    if model.no_better_than_chance:
        print(
            "It has learned nothing that can be shown: on held-out speech it is no better than chance, so it will be "
            "unsure of every answer. Check the labels, or add speakers."
        )
    if not all(row.speaker for row in rows):
        print("Speakers are not given for all recordings, so one may be in several folds and this figure may flatter.")
    measure = "Accuracy on the dev rows" if any(row.split == "dev" for row in rows) else "Cross-validated accuracy"
    assert model.held_out_interval
    low, high = model.held_out_interval
    print(f"{measure}: {100 * model.held_out_accuracy:.1f} % (95 % interval: {100 * low:.1f} to {100 * high:.1f})")


def _configure(work: Path, rows: Sequence[Row], minutes: float, encoder: str | None) -> None:
    write_manifest(work / "data.tsv", rows)
    shards = min(64, 2 * (1 + int(minutes / _MINUTES_A_SHARD / 2)))
    settings: dict[str, Any] = {"corpora": {"data": {"manifest": "data.tsv", "shards": shards}}}
    if minutes > _MOST_MINUTES_COPIED:
        settings["experiments"] = {"model": {"cutting": {"copies": []}}}
    if encoder:
        folder = user_path(encoder)
        frames = {"frames": {"model": str(folder.absolute()) if folder.is_dir() else encoder}}
        settings |= {"recognisers": {"encoder": frames}, "systems": {"embedding": frames}}
    (work / "settings.json").write_text(json.dumps(settings, ensure_ascii=False), encoding="utf-8")


def _run(work: Path, target: Path, preset: str, cores: int, log: TextIO) -> None:
    layers = (RECIPE / f"presets/{preset}.yaml", work / "settings.json")
    command = snakemake([target], "--configfile", *layers, "--cores", str(cores))
    # A cluster's profile among these would submit the jobs.
    environment = {name: value for name, value in os.environ.items() if not name.startswith("SNAKEMAKE_")}
    started, last_line = time.time(), ""
    with subprocess.Popen(
        command,
        cwd=work,
        env=environment,
        text=True,
        errors="replace",
        pass_fds=[log.fileno()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        step = ""
        for line in process.stdout or ():
            print(line, end="", file=log, flush=True)
            last_line = line.strip() or last_line
            if line.startswith(("Installing ", "Downloading ")):
                print(line, end="", file=sys.stderr)
            elif finished := re.match(r"Finished jobid: \d+ \(Rule: (\w+)\)", line):
                step = finished[1]
            elif progress := re.match(r"\d+ of \d+ steps", line):
                print(f"{time.time() - started:5.0f} s  {progress[0]} done: {step}", file=sys.stderr)
    if process.returncode:
        causes = failures(work, started) or [f"Training stopped: {last_line}\nThe log is {log.name}"]
        raise PhonolidError("\n".join([*causes, "The same command resumes from here."]))
