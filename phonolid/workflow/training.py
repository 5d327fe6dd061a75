"""Training one model from labelled recordings: the recipe's own jobs, run in a work folder inside the model's."""

import itertools
import logging
import shutil
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np

from phonolid.config.loading import RECIPE, load_config
from phonolid.config.schema import Config
from phonolid.core import storage
from phonolid.core.extras import has_recipe, require_recipe
from phonolid.core.files import require_replaceable_table
from phonolid.core.progress import StepProgress
from phonolid.core.text import folded, user_path
from phonolid.corpus.data import read_data, warn_of_ignored_columns
from phonolid.corpus.manifest import Row, write_manifest
from phonolid.corpus.segments import Segment, read_segments
from phonolid.corpus.validation import Scan, validate
from phonolid.errors import OptionError, PhonolidError, raise_faults
from phonolid.evaluation.audit import Finding, ranked_findings, write_findings
from phonolid.inference import ready
from phonolid.inference.description import coverage, held_out_as_text
from phonolid.inference.levels import default_level
from phonolid.inference.model import Model
from phonolid.phonotactics.ipa import Inventory
from phonolid.phonotactics.recognisers import shipped
from phonolid.phonotactics.texts import SpokenText, pronounce_folder
from phonolid.pretrained.decoder_graph import least_padding_seconds, names_languages
from phonolid.workflow.auditing import joined
from phonolid.workflow.estimate import estimate
from phonolid.workflow.experiment_plan import ancestors
from phonolid.workflow.extension import HeldOutChunks, extend_model, require_extensible
from phonolid.workflow.from_text import bigram_branch, model_from_text, recogniser_of, with_text
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.backend import FitBackend
from phonolid.workflow.jobs.classifier import HeldOutScores
from phonolid.workflow.plan import Plan
from phonolid.workflow.scheduler import Scheduler
from phonolid.workflow.work_folder import WorkFolder, work_folder

PRESETS = ("pretrained", "scratch")

log = logging.getLogger(__name__)

_AUDIT = "audit.tsv"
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


def train_model(
    data: Path | None,
    out: Path,
    method: Method,
    channel: int | None,
    allow_commands: bool,
    cores: int,
    quiet: bool,
    skip_faulty: bool = False,
) -> Model:
    """Validate the data, train, and save the model in `out`. The other arguments are those of `phonolid.train`."""
    if not (data or method.text):
        raise OptionError("Name the recordings to train on, or give --text.")
    say: Callable[[str], None] = (lambda _: None) if quiet else print
    with work_folder(out, say) as work:
        require_replaceable_table(out / _AUDIT, "suggested")
        model, name = None, Path(method.start_from or "text").absolute().name
        if method.start_from is not None:
            model = Model.load(method.start_from)
            if data:
                require_extensible(model, method.start_from)
        texts = _pronounced(method, model, cores, say)
        scans: Sequence[Scan] = ()
        findings: list[Finding] = []
        if data:
            say(f"Checking {data} ...")
            listed = read_data(data, channel, work.path / "audio" if allow_commands else None)
            warn_of_ignored_columns(data)
            scans = _validated(data, listed, bool(model or texts), skip_faulty, cores, quiet)
        rows = [scan.row for scan in scans if scan.has_speech]
        heard = {folded(row.language) for row in rows}
        if not model and len(heard) < 2:
            if len(heard | set(map(folded, texts))) < 2:
                raise PhonolidError("Training needs two languages or more. To add one to a model, give --from.")
            # One language's recordings cannot train the preset, so they are added to the texts.
            model, texts = model_from_text(Model.load(ready.FAST), texts), {}
        if rows:
            model, held_out = _learn_recordings(model, name, scans, method, work, cores, quiet)
            findings = _audit(rows, held_out, model)
        elif model and method.start_from is not None:
            model = model.replaced(provenance=model.provenance.replaced(started_from=name))
        assert model
        model = with_text(model, texts, say) if texts else model
        model.save(out)
        if findings:
            write_findings(out / _AUDIT, findings)
        else:
            (out / _AUDIT).unlink(missing_ok=True)
    say(f"The model is in {out}.")
    if findings:
        say(f"{out / _AUDIT} ranks the rows by how wrong their labels look. It names your files, so do not pass it on.")
    say(_summary(model, rows))
    return model


def _pronounced(method: Method, earlier: Model | None, cores: int, say: Callable[[str], None]) -> dict[str, SpokenText]:
    """The phones of any texts, which are read before all else, so that a fault in one costs no training."""
    if not method.text:
        return {}
    if earlier:
        recogniser = recogniser_of(earlier.branches[bigram_branch(earlier, str(method.start_from))])
    else:
        recogniser = shipped.shipped_recogniser()
    texts = pronounce_folder(method.text, Inventory(recogniser.phones), cores)
    for label, text in texts.items():
        say(f"{label}: {len(text.phones):,} phones of text")
        for remark in text.remarks:
            say(f"warning: {remark}")
    return texts


def _audit(rows: Sequence[Row], held_out: HeldOutChunks, model: Model) -> list[Finding]:
    """The findings for those of the rows that were held out."""
    by_id = {row.id: row for row in rows}
    wholes, scores = zip(*joined(held_out.segments, *held_out), strict=True)
    # The segments may be from a copy of the manifest, which has other lines.
    originals = [_original(whole, by_id) for whole in wholes]
    labels = [whole.language for whole in wholes]
    return ranked_findings(originals, np.array(scores), model.classes, labels, default_level(sorted(set(labels))))


def _original(whole: Segment, by_id: Mapping[str, Row]) -> Row:
    row = by_id.get(whole.parent) or by_id[whole.parent.removesuffix(f"-c{whole.channel}")]
    return row.replaced(channel=whole.channel)


def _validated(
    data: Path, rows: Sequence[Row], one_language: bool, skip_faulty: bool, cores: int, quiet: bool
) -> Sequence[Scan]:
    validation = validate(rows, cores, scan_test_rows=False, one_language=one_language, skip_faulty=skip_faulty)
    for skipped in validation.skipped if quiet else ():
        log.warning("skipped: %s", skipped)
    if not quiet:
        print(validation.as_text())
    if validation.faults and quiet:
        raise_faults(["Nothing was trained. Correct these faults first:", *validation.faults])
    if validation.faults:
        raise PhonolidError("Nothing was trained. Correct the faults above first.")
    if not validation.scans:
        raise PhonolidError(f"{data}: has no row to train on. Test rows never are")
    return validation.scans


def _learn_recordings(
    earlier: Model | None, name: str, scans: Sequence[Scan], method: Method, work: WorkFolder, cores: int, quiet: bool
) -> tuple[Model, HeldOutChunks]:
    """A new model of these recordings, or an `earlier` one of that name with them added; and their held-out scores."""
    say: Callable[[str], None] = (lambda _: None) if quiet else print
    rows = [scan.row for scan in scans if scan.has_speech]
    minutes = sum(scan.seconds for scan in scans) / 60
    config = _configuration(work.path / "data.tsv", method, minutes, say)
    cutting = config.experiments["model"].cutting
    if earlier:
        say(f"Adding {minutes:.1f} minutes of audio to {name}.")
        return extend_model(earlier, name, rows, cutting, cores, say)
    say(f"{'Resuming' if work.resumed else 'Training'} the {method.preset} preset on {minutes:.1f} minutes of audio.")
    speech_hours = sum(scan.speech_seconds for scan in scans) / 3600
    costs = "one-encoder" if method.encoder else method.preset
    say(estimate(costs, speech_hours, len(cutting.copies), cores, shutil.disk_usage(work.path).free))
    write_manifest(work.path / "data.tsv", rows)
    return _run_preset(config, method.preset, work.path, cores, quiet)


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


def _run_preset(config: Config, preset: str, work: Path, cores: int, quiet: bool) -> tuple[Model, HeldOutChunks]:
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


def _summary(model: Model, rows: Sequence[Row]) -> str:
    lines = []
    if from_text := model.provenance.from_text:
        lines.append(
            f"Learned from text, and so not measured: {', '.join(from_text)}. Try `phonolid evaluate` on them."
        )
    if not rows:
        return "\n".join(lines)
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
