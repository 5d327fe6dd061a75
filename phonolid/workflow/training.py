"""Training one model from labelled recordings: the recipe's own jobs, run in a work folder inside the model's."""

import itertools
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from phonolid.config.loading import RECIPE, load_config
from phonolid.config.schema import Config
from phonolid.core.progress import ProgressBar
from phonolid.core.text import user_path
from phonolid.corpus.data import read_data, warn_of_ignored_columns
from phonolid.corpus.manifest import Row, write_manifest
from phonolid.corpus.validation import validate
from phonolid.errors import OptionError, PhonolidError, raise_faults
from phonolid.inference.description import held_out_as_text
from phonolid.inference.model import Model
from phonolid.workflow.estimate import estimate
from phonolid.workflow.experiment_plan import ancestors
from phonolid.workflow.job import Job
from phonolid.workflow.plan import Plan
from phonolid.workflow.scheduler import Scheduler
from phonolid.workflow.work_folder import work_folder

PRESETS = ("pretrained", "scratch")

_MINUTES_A_SHARD = 15
_MOST_SHARDS = 64
# Augmented copies multiply time, memory and disk, and are there to stretch scarce data.
_MOST_MINUTES_AUGMENTED = 360


def train_model(
    data: Path,
    out: Path,
    preset: str,
    encoder: str | None,
    channel: int | None,
    allow_commands: bool,
    cores: int,
    quiet: bool,
) -> Model:
    """Validate the data, train, and save the model in `out`. The arguments are those of `phonolid.train`."""
    if preset not in PRESETS:
        raise OptionError(f"preset: {preset!r} is not {' or '.join(PRESETS)}")
    if encoder and preset == "scratch":
        raise OptionError("--preset scratch uses no encoder.")
    say: Callable[[str], None] = (lambda _: None) if quiet else print
    with work_folder(out, say) as work:
        say(f"Checking {data} ...")
        listed = read_data(data, channel, work.path / "audio" if allow_commands else None)
        warn_of_ignored_columns(data)
        validation = validate(listed, cores, scan_test_rows=False)
        say(validation.as_text())
        if validation.faults and quiet:
            raise_faults(["Nothing was trained. Correct these faults first:", *validation.faults])
        if validation.faults:
            raise PhonolidError("Nothing was trained. Correct the faults above first.")
        if not validation.scans:
            raise PhonolidError(f"{data}: has only test rows, which are never trained on")
        rows = [scan.row for scan in validation.scans if scan.has_speech]
        minutes = sum(scan.seconds for scan in validation.scans) / 60
        speech_hours = sum(scan.speech_seconds for scan in validation.scans) / 3600
        say(f"{'Resuming' if work.resumed else 'Training'} the {preset} preset on {minutes:.1f} minutes of audio.")
        config = _configuration(work.path / "data.tsv", preset, minutes, encoder)
        copies = len(config.experiments["model"].cutting.copies)
        say(estimate(preset, speech_hours, copies, cores, shutil.disk_usage(out).free))
        write_manifest(work.path / "data.tsv", rows)
        plan = Plan(config)
        target = f"exp/model/{preset}/model"
        # Asking for a job plans it, and all that it needs.
        plan.job(target)
        _run_with_progress(Scheduler(ancestors(plan.jobs, [target]), work.path, cores), quiet)
        model = Model.load(work.path / target)
        model = model.replaced(provenance=model.provenance.replaced(preset=preset, system=None))
        model.save(out)
    say(f"The model is in {out}.")
    say(_accuracy_as_text(model, rows))
    return model


def _configuration(manifest: Path, preset: str, minutes: float, encoder: str | None) -> Config:
    """A preset's configuration for a manifest with so many minutes of audio."""
    pairs_of_shards = 1 + int(minutes / _MINUTES_A_SHARD / 2)
    shards = min(_MOST_SHARDS, 2 * pairs_of_shards)
    settings: dict[str, Any] = {"corpora": {"data": {"manifest": str(manifest).replace("$", "$$"), "shards": shards}}}
    if minutes > _MOST_MINUTES_AUGMENTED:
        settings["experiments"] = {"model": {"cutting": {"copies": []}}}
    if encoder:
        folder = user_path(encoder)
        frames = {"frames": {"model": str(folder.absolute()) if folder.is_dir() else encoder}}
        settings |= {"recognisers": {"encoder": frames}, "systems": {"embedding": frames}}
    return load_config([RECIPE / f"presets/{preset}.yaml"], settings, beneath=[RECIPE / "conf/presets.yaml"])


def _run_with_progress(scheduler: Scheduler, quiet: bool) -> None:
    """Run the jobs. A terminal gets a progress bar, and a log gets a line for each job."""
    started = time.monotonic()
    total = len(scheduler.to_do)
    numbers = itertools.count(1)
    with ProgressBar("Training", total, "jobs") as bar:

        def finished(job: Job) -> None:
            bar.set_postfix_str(job.step, refresh=False)
            bar.update()
            if bar.disable and not quiet:
                seconds = time.monotonic() - started
                print(f"{seconds:5.0f} s  {next(numbers)} of {total} steps done: {job.step}", file=sys.stderr)

        try:
            scheduler.run(finished)
        except PhonolidError as error:
            raise PhonolidError(f"{error}\nThe same command resumes from here.") from None


def _accuracy_as_text(model: Model, rows: Sequence[Row]) -> str:
    lines = []
    if model.no_better_than_chance:
        lines.append(
            "It has learned nothing that can be shown: on held-out speech it is no better than chance, so it will be "
            "unsure of every answer. Check the labels, or add speakers."
        )
    if not all(row.speaker for row in rows):
        lines.append(
            "Speakers are not given for all recordings, so one may be in several folds and this figure may flatter."
        )
    measure = "Accuracy on the dev rows" if any(row.split == "dev" for row in rows) else "Cross-validated accuracy"
    return "\n".join([*lines, f"{measure}: {held_out_as_text(model)}"])
