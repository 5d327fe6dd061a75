"""`phonolid train`: the recipe's own rules, run in a work folder inside the model's."""

import fcntl
import json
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
from phonolid.corpus.data import read_data
from phonolid.corpus.folders import WORK_FOLDER
from phonolid.corpus.manifest import Row, write_manifest
from phonolid.corpus.validation import validate
from phonolid.errors import PhonolidError
from phonolid.model import Model
from phonolid.stages.workflow import RECIPE, failures, snakemake

_MINUTES_A_SHARD = 15
# Copies multiply time, memory and disk, and are there to stretch scarce data.
_MOST_MINUTES_COPIED = 360


def main(
    data: Path, out: Path, preset: str, encoder: str | None, channel: int | None, allow_commands: bool, cores: int
) -> int:
    if encoder and preset == "scratch":
        raise PhonolidError("--preset scratch uses no encoder.")
    _require_own(out)
    print(f"Checking {data} ...")
    work = out.absolute() / WORK_FOLDER
    resuming = work.exists()
    report = validate(read_data(data, channel, work / "audio" if allow_commands else None), cores, hear_test_rows=False)
    show(report)
    if report.faults:
        raise PhonolidError("Nothing was trained. Correct the faults above first.")
    if not report.heard:
        raise PhonolidError(f"{data}: has only test rows, which are never trained on")
    rows = [heard.row for heard in report.heard if heard.has_speech]
    minutes = sum(heard.seconds for heard in report.heard) / 60

    print(f"{'Resuming' if resuming else 'Training'} the {preset} preset on {minutes:.1f} minutes of audio.")
    work.mkdir(parents=True, exist_ok=True)
    speech_hours = sum(heard.speech_seconds for heard in report.heard) / 3600
    print(estimate(preset, speech_hours, minutes <= _MOST_MINUTES_COPIED, cores, shutil.disk_usage(work).free))
    with (work / "snakemake.log").open("a") as log:
        _lock(log)
        _configure(work, rows, minutes, encoder)
        made = work / f"exp/model/{preset}/model"
        _run(work, made.relative_to(work), preset, cores, log)
        for name in ("model.npz", "model.json"):
            (made / name).replace(out / name)
        shutil.rmtree(work)

    print(f"The model is in {out}.")
    if not all(row.speaker for row in rows):
        print("Speakers are not given for all recordings, so one may be in several folds and this figure may flatter.")
    measure = "Accuracy on the dev rows" if any(row.split == "dev" for row in rows) else "Cross-validated accuracy"
    print(f"{measure}: {100 * Model.load(out).held_out_accuracy:.1f} %")
    return 0


def _require_own(out: Path) -> None:
    """An empty folder, an interrupted training or a model of ours. Nothing else in it is ever touched."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())) or (out / WORK_FOLDER).is_dir():
        return
    try:
        Model.load(out)
    except PhonolidError:
        raise PhonolidError(f"{out} exists and is not a phonolid model. Choose another --out.") from None


def _lock(log: TextIO) -> None:
    """Snakemake inherits this lock. Unlike its own, it ends with the processes, however they die."""
    try:
        fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        print("Waiting for another training in this folder to end ...")
        fcntl.flock(log, fcntl.LOCK_EX)


def _configure(work: Path, rows: Sequence[Row], minutes: float, encoder: str | None) -> None:
    write_manifest(work / "data.tsv", rows)
    shards = min(64, 2 * (1 + int(minutes / _MINUTES_A_SHARD / 2)))
    settings: dict[str, Any] = {"corpora": {"data": {"manifest": "data.tsv", "shards": shards}}}
    if minutes > _MOST_MINUTES_COPIED:
        settings["experiments"] = {"model": {"cutting": {"copies": []}}}
    if encoder:
        frames = {"frames": {"model": str(Path(encoder).absolute()) if Path(encoder).is_dir() else encoder}}
        settings |= {"recognisers": {"encoder": frames}, "systems": {"embedding": frames}}
    (work / "settings.json").write_text(json.dumps(settings, ensure_ascii=False), encoding="utf-8")


def _run(work: Path, target: Path, preset: str, cores: int, log: TextIO) -> None:
    layers = (RECIPE / f"presets/{preset}.yaml", work / "settings.json")
    command = snakemake([target], "--configfile", *layers, "--cores", str(cores))
    started = time.time()
    with subprocess.Popen(
        command,
        cwd=work,
        text=True,
        errors="replace",
        pass_fds=[log.fileno()],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        step = ""
        for line in process.stdout or ():
            print(line, end="", file=log, flush=True)
            if line.startswith(("Installing ", "Downloading ")):
                print(line, end="", file=sys.stderr)
            elif finished := re.match(r"Finished jobid: \d+ \(Rule: (\w+)\)", line):
                step = finished[1]
            elif progress := re.match(r"\d+ of \d+ steps", line):
                print(f"{time.time() - started:5.0f} s  {progress[0]} done: {step}", file=sys.stderr)
    if process.returncode:
        causes = failures(work, started) or [f"Training stopped. See {log.name}"]
        raise PhonolidError("\n".join([*causes, "The same command resumes from here."]))
