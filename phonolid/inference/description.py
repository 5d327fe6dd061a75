"""What a model is, and how it was made, for people and for programs."""

from typing import Any

from phonolid.inference.model import Model
from phonolid.inference.provenance import Amount
from phonolid.inference.transcription import tokenizers


def describe(model: Model, stored_format: int | None) -> dict[str, Any]:
    """The facts that `phonolid info --json` prints. Those that a model did not record are None."""
    provenance = model.provenance.model_dump(mode="json")
    checkpoints = (checkpoint for front_end in model.front_ends for checkpoint in front_end.source.checkpoints())
    branches = [
        {
            "frames": [model.front_ends[number].source.kind for number in branch.front_ends],
            "extractors": [extractor.kind for extractor in branch.extractors],
            "classifier": branch.classifier.kind,
        }
        for branch in model.branches
    ]
    unknown_amount = dict.fromkeys(Amount.model_fields)
    languages = {label: provenance["languages"].get(label, unknown_amount) for label in model.classes}
    if model.names:
        languages = {label: {"name": model.name_of(label), **languages[label]} for label in languages}
    if model.backgrounds:
        covered = coverage(model)
        languages = {label: {**languages[label], "covers": covered.get(label, [])} for label in languages}
    return {
        "format": stored_format,
        **provenance,
        "languages": languages,
        "encoders": [checkpoint.model_dump() for checkpoint in dict.fromkeys(checkpoints)],
        "branches": branches,
        "tokenizers": list(tokenizers(model)),
        "backend": model.backend.kind,
        "shortcut": model.shortcut and model.shortcut.model_dump(exclude={"backend", "doubt"}),
        "held_out_accuracy": model.held_out_accuracy,
        "held_out_interval": model.held_out_interval,
        "held_out_recalls": model.held_out_recalls,
        "no_better_than_chance": model.no_better_than_chance,
        "says_unknown": model.out_of_set is not None,
        "knows_its_training_data": model.training_fingerprints is not None,
    }


def coverage(model: Model) -> dict[str, list[str]]:
    """For each class, the world's languages that any of the model's backgrounds counts for it."""
    return {
        label: sorted({code for background in model.backgrounds.values() for code in background.covered(number)})
        for number, label in enumerate(model.classes[: model.backend.heard_classes])
    }


def held_out_as_text(model: Model) -> str:
    """The held-out accuracy in per cent, with its interval if the model has one."""
    if model.held_out_accuracy is None:
        return "not measured"
    accuracy = f"{100 * model.held_out_accuracy:.1f} %"
    if not model.held_out_interval:
        return accuracy
    low, high = model.held_out_interval
    return f"{accuracy} (95 % interval: {100 * low:.1f} to {100 * high:.1f})"
