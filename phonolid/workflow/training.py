"""Training one model from labelled recordings: the recipe's own jobs, run in a work folder inside the model's."""

import logging
import shutil
from collections.abc import Callable, Sequence
from pathlib import Path

from phonolid.core.files import require_replaceable_table
from phonolid.core.text import folded
from phonolid.corpus.data import read_data, warn_of_ignored_columns
from phonolid.corpus.manifest import Row, write_manifest
from phonolid.corpus.validation import Scan, validate
from phonolid.errors import OptionError, PhonolidError, raise_faults
from phonolid.evaluation.audit import Finding, write_findings
from phonolid.inference import ready
from phonolid.inference.description import coverage, held_out_as_text
from phonolid.inference.model import Model
from phonolid.phonotactics.ipa import Inventory
from phonolid.phonotactics.recognisers import shipped
from phonolid.phonotactics.texts import SpokenText, pronounce_folder
from phonolid.workflow.auditing import audit_training
from phonolid.workflow.estimate import estimate
from phonolid.workflow.extension import HeldOutChunks, extend_model, require_extensible
from phonolid.workflow.from_text import bigram_branch, model_from_text, recogniser_of, with_text
from phonolid.workflow.presets import Method, preset_configuration, run_preset
from phonolid.workflow.work_folder import WorkFolder, work_folder

log = logging.getLogger(__name__)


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
    say = _printer(quiet)
    # It names the user's files, so it stays out of the folder that is passed on.
    audit = Path(f"{out.resolve()}.audit.tsv")
    with work_folder(out, say) as work:
        require_replaceable_table(audit, "suggested")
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
            findings = audit_training(rows, held_out, model)
        elif model and method.start_from is not None:
            model = model.replaced(provenance=model.provenance.replaced(started_from=name))
        assert model
        model = with_text(model, texts, say) if texts else model
        model.save(out)
    say(f"The model is in {out}.")
    _leave_audit(audit, findings, say)
    say(_summary(model, rows))
    return model


def _printer(quiet: bool) -> Callable[[str], None]:
    return (lambda _: None) if quiet else print


def _leave_audit(path: Path, findings: Sequence[Finding], say: Callable[[str], None]) -> None:
    try:
        path.unlink(missing_ok=True)
        if findings:
            write_findings(path, findings)
            say(f"{path.name} beside it ranks the rows by how wrong their labels look.")
    except OSError as error:
        log.warning("the audit of the labels could not be written: %s", error)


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
    say = _printer(quiet)
    rows = [scan.row for scan in scans if scan.has_speech]
    minutes = sum(scan.seconds for scan in scans) / 60
    config = preset_configuration(work.path / "data.tsv", method, minutes, say)
    cutting = config.experiments["model"].cutting
    if earlier:
        say(f"Adding {minutes:.1f} minutes of audio to {name}.")
        return extend_model(earlier, name, rows, cutting, cores, say)
    say(f"{'Resuming' if work.resumed else 'Training'} the {method.preset} preset on {minutes:.1f} minutes of audio.")
    speech_hours = sum(scan.speech_seconds for scan in scans) / 3600
    costs = "one-encoder" if method.encoder else method.preset
    say(estimate(costs, speech_hours, len(cutting.copies), cores, shutil.disk_usage(work.path).free))
    write_manifest(work.path / "data.tsv", rows)
    return run_preset(config, method.preset, work.path, cores, quiet)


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
