"""Training one model from labelled recordings: the recipe's own jobs, run in a work folder inside the model's."""

import itertools
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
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
from phonolid.inference import ready
from phonolid.inference.description import coverage, held_out_as_text
from phonolid.inference.model import Model
from phonolid.pretrained.decoder_graph import least_padding_seconds, names_languages
from phonolid.workflow.estimate import estimate
from phonolid.workflow.experiment_plan import ancestors
from phonolid.workflow.extension import extend_model, require_extensible
from phonolid.workflow.job import Job
from phonolid.workflow.plan import Plan
from phonolid.workflow.scheduler import Scheduler
from phonolid.workflow.work_folder import work_folder

PRESETS = ("pretrained", "scratch")

_MINUTES_A_SHARD = 15
_MOST_SHARDS = 64
# Augmented copies multiply time, memory and disk, and are there to stretch scarce data.
_MOST_MINUTES_AUGMENTED = 360


@dataclass(frozen=True)
class Method:
    """How a model is made, as the arguments of `phonolid.train` say. `world` is the model that is its background."""

    preset: str = "pretrained"
    encoder: str | None = None
    start_from: str | None = None
    world: str = ready.DEFAULT

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise OptionError(f"preset: {self.preset!r} is not {' or '.join(PRESETS)}")
        if self.encoder and self.preset == "scratch":
            raise OptionError("--preset scratch uses no encoder.")
        if self.start_from is not None and (self.encoder or self.preset == "scratch"):
            raise OptionError("--from keeps that model's own parts, so it takes no --preset or --encoder.")


def train_model(
    data: Path, out: Path, method: Method, channel: int | None, allow_commands: bool, cores: int, quiet: bool
) -> Model:
    """Validate the data, train, and save the model in `out`. The other arguments are those of `phonolid.train`."""
    say: Callable[[str], None] = (lambda _: None) if quiet else print
    with work_folder(out, say) as work:
        earlier, name = None, Path(method.start_from or "").absolute().name
        if method.start_from is not None:
            earlier = Model.load(method.start_from)
            require_extensible(earlier, method.start_from)
        say(f"Checking {data} ...")
        listed = read_data(data, channel, work.path / "audio" if allow_commands else None)
        warn_of_ignored_columns(data)
        validation = validate(listed, cores, scan_test_rows=False, one_language=earlier is not None)
        say(validation.as_text())
        if validation.faults and quiet:
            raise_faults(["Nothing was trained. Correct these faults first:", *validation.faults])
        if validation.faults:
            raise PhonolidError("Nothing was trained. Correct the faults above first.")
        if not validation.scans:
            raise PhonolidError(f"{data}: has only test rows, which are never trained on")
        rows = [scan.row for scan in validation.scans if scan.has_speech]
        minutes = sum(scan.seconds for scan in validation.scans) / 60
        config = _configuration(work.path / "data.tsv", method, minutes, say)
        cutting = config.experiments["model"].cutting
        if earlier:
            say(f"Adding {minutes:.1f} minutes of audio to {name}.")
            model = extend_model(earlier, name, rows, cutting, cores, say)
        else:
            doing = "Resuming" if work.resumed else "Training"
            say(f"{doing} the {method.preset} preset on {minutes:.1f} minutes of audio.")
            speech_hours = sum(scan.speech_seconds for scan in validation.scans) / 3600
            costs = "one-encoder" if method.encoder else method.preset
            say(estimate(costs, speech_hours, len(cutting.copies), cores, shutil.disk_usage(out).free))
            write_manifest(work.path / "data.tsv", rows)
            model = _run_preset(config, method.preset, work.path, cores, quiet)
        model.save(out)
    say(f"The model is in {out}.")
    say(_summary(model, rows))
    return model


def _configuration(manifest: Path, method: Method, minutes: float, say: Callable[[str], None]) -> Config:
    """A preset's configuration for a manifest with so many minutes of audio."""
    pairs_of_shards = 1 + int(minutes / _MINUTES_A_SHARD / 2)
    shards = min(_MOST_SHARDS, 2 * pairs_of_shards)
    systems: dict[str, Any] = {name: {"world": method.world} for name in ("background", "small-background")}
    corpus = {"manifest": str(manifest).replace("$", "$$"), "shards": shards}
    settings: dict[str, Any] = {"corpora": {"data": corpus}, "systems": systems}
    if minutes > _MOST_MINUTES_AUGMENTED:
        settings["experiments"] = {"model": {"cutting": {"copies": []}}}
    if method.encoder:
        folder = user_path(method.encoder)
        checkpoint = str(folder.absolute()) if folder.is_dir() else method.encoder
        frames: dict[str, Any] = {"frames": {"model": checkpoint}}
        members = ["embedding", "background", "encoder-ppr"]
        if not names_languages(checkpoint):
            say(f"warning: {method.encoder} names no languages, so speech in others will seldom be `unknown`.")
            members.remove("background")
        elif padding := least_padding_seconds(checkpoint):
            say(f"{method.encoder} needs {padding:g} s of silence after each window, which makes it slower still.")
            frames["frames"]["padding_seconds"] = padding
        settings["recognisers"] = {"encoder": frames}
        systems["background"] |= frames
        systems |= {"embedding": frames, "pretrained": {"systems": members, "shortcut": None}}
    return load_config([RECIPE / f"presets/{method.preset}.yaml"], settings, beneath=[RECIPE / "conf/presets.yaml"])


def _run_preset(config: Config, preset: str, work: Path, cores: int, quiet: bool) -> Model:
    plan = Plan(config)
    target = f"exp/model/{preset}/model"
    # Asking for a job plans it, and all that it needs.
    plan.job(target)
    _run_with_progress(Scheduler(ancestors(plan.jobs, [target]), work, cores), quiet)
    model = Model.load(work / target)
    return model.replaced(provenance=model.provenance.replaced(preset=preset, system=None))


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


def _summary(model: Model, rows: Sequence[Row]) -> str:
    lines = []
    if model.backgrounds:
        covers = (f"{label}: {' '.join(codes) or 'none'}" for label, codes in coverage(model).items())
        lines.append(f"The world's languages that its classes cover, by their sound: {'; '.join(covers)}.")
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
    if model.provenance.started_from:
        measure = "Cross-validated accuracy on the added speech"
    return "\n".join([*lines, f"{measure}: {held_out_as_text(model)}"])
