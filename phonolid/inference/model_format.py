"""A model's two files. docs/model-format.md describes what they hold."""

import json
import os
from contextlib import suppress
from pathlib import Path

from phonolid.core import storage
from phonolid.errors import ModelError
from phonolid.inference.pipeline import Pipeline

FORMAT = 2
FILES = ("model.json", "model.npz")


def write_model(model: Pipeline, folder: Path) -> None:
    """Write `model.json` and `model.npz` into a folder, in the current format."""
    storage.save(model, folder, "model", format=FORMAT)


def read_model[P: Pipeline](model_type: type[P], folder: Path) -> P:
    """The model in a folder, migrated if it is in an earlier format."""
    # A later format need not have the same archive, so this comes first.
    number = stored_format(folder)
    if number is not None and number > FORMAT:
        raise ModelError(
            f"{folder}: written in format {number} by a newer phonolid; this one reads format {FORMAT}. "
            "Upgrade phonolid."
        )
    with storage.opened(folder, "model", ModelError) as (document, arrays):
        fields = document["model"]
        if document["format"] == 1:
            from phonolid.inference.format_1 import migrate

            fields = migrate(fields)
        return model_type.model_validate(fields, context=arrays)


def holds_a_model(folder: Path) -> bool:
    """Whether a folder has a model's arrays."""
    return os.path.exists(folder / "model.npz")


def stored_format(folder: Path) -> int | None:
    """The format of the model in a folder, or None if that cannot be read."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return int(json.loads((folder / "model.json").read_bytes())["format"])
    return None
