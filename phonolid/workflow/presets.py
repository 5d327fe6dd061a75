"""The presets that `train` runs: their configuration for one manifest, and their jobs."""

import itertools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from phonolid.config.loading import RECIPE, load_config
from phonolid.config.schema import Config
from phonolid.core import storage
from phonolid.core.extras import has_recipe, require_recipe
from phonolid.core.progress import StepProgress
from phonolid.core.text import user_path
from phonolid.corpus.segments import read_segments
from phonolid.errors import OptionError, PhonolidError
from phonolid.inference import ready
from phonolid.inference.model import Model
from phonolid.phonotactics.recognisers import shipped
from phonolid.pretrained.decoder_graph import least_padding_seconds, names_languages
from phonolid.workflow.experiment_plan import ancestors
from phonolid.workflow.extension import HeldOutChunks
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.backend import FitBackend
from phonolid.workflow.jobs.classifier import HeldOutScores
from phonolid.workflow.plan import Plan
from phonolid.workflow.scheduler import Scheduler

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
    text: Path | None = None
    world: str = ready.DEFAULT

    def __post_init__(self) -> None:
        if self.preset not in PRESETS:
            raise OptionError(f"preset: {self.preset!r} is not {' or '.join(PRESETS)}")
        if self.encoder and self.preset == "scratch":
            raise OptionError("--preset scratch uses no encoder.")
        if self.start_from is not None and (self.encoder or self.preset == "scratch"):
            raise OptionError("--from keeps that model's own parts, so it takes no --preset or --encoder.")
        if self.text and not self.has_universal_phones:
            raise OptionError("--text needs the universal recogniser, which hears Whisper base in the default preset.")
        if self.text or self.preset == "scratch":
            require_recipe("--text" if self.text else "--preset scratch")

    @property
    def has_universal_phones(self) -> bool:
        return self.preset == "pretrained" and self.encoder in (None, shipped.FRAMES.model)


def preset_configuration(manifest: Path, method: Method, minutes: float, say: Callable[[str], None]) -> Config:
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
        members = ["embedding", "background"]
        if method.has_universal_phones:
            members.append("ipa-bigrams")
        elif has_recipe():
            members.append("encoder-ppr")
        else:
            say(f"warning: n-grams on {method.encoder} need the extra `recipe`, so this model will have no phones.")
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


def run_preset(config: Config, preset: str, work: Path, cores: int, quiet: bool) -> tuple[Model, HeldOutChunks]:
    plan = Plan(config)
    target = f"exp/model/{preset}/model"
    # Asking for a job plans it, and all that it needs.
    plan.job(target)
    _run_with_progress(Scheduler(ancestors(plan.jobs, [target]), work, cores), quiet)
    model = Model.load(work / target)
    model = model.replaced(provenance=model.provenance.replaced(preset=preset, system=None))
    return model, _held_out_chunks(model, plan.jobs, target, work)


def _held_out_chunks(model: Model, jobs: Mapping[str, Job], target: str, work: Path) -> HeldOutChunks:
    job = jobs[target]
    assert isinstance(job, FitBackend)
    parts: list[HeldOutScores] = [
        storage.load(HeldOutScores, work / each.classifier, "scores") for each in job.branches
    ]
    segments = read_segments(*(work / folder for folder in jobs[str(job.folds)].inputs()))
    scored = np.all([part.scored for part in parts], axis=0) & (parts[0].seconds > 0)
    scores = np.hstack([part.scores[scored] for part in parts])
    return HeldOutChunks(list(compress(segments, scored)), model.backend.apply(scores, parts[0].seconds[scored]))


def _run_with_progress(scheduler: Scheduler, quiet: bool) -> None:
    numbers = itertools.count(1)
    with StepProgress("Training", quiet) as progress:
        try:
            scheduler.run(lambda: progress.reach(next(numbers), len(scheduler.to_do)))
        except PhonolidError as error:
            raise PhonolidError(f"{error}\nThe same command resumes from here.") from None
