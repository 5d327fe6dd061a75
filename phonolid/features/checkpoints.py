"""The files of a pretrained model, from a folder or from the Hugging Face hub."""

import os
import sys
from contextlib import suppress
from pathlib import Path

import yaml

from phonolid.core.files import file_digest
from phonolid.core.text import user_path
from phonolid.errors import PhonolidError
from phonolid.features.protocol import Checkpoint


def checkpoint_file(model: str, name: str) -> Path:
    """The path of one of the model's files, which is downloaded if need be."""
    if (folder := user_path(model)).is_dir():
        return folder / name
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        if not try_to_load_from_cache(model, name):
            print(f"Downloading {name} of {model} ...", file=sys.stderr)
        return Path(hf_hub_download(model, name))
    except Exception as error:  # The hub's and its HTTP client's exceptions share no base class.
        raise PhonolidError(
            f"The encoder {model!r} is not a folder, and its {name} could not be downloaded: "
            f"{str(error).strip().splitlines()[0]}\n`--preset scratch` needs no download."
        ) from None


def describe_checkpoint(model: str) -> Checkpoint:
    """Where the weights come from. A folder is known by its own name, and by a hash in the place of a revision."""
    weights = checkpoint_file(model, "model.safetensors")
    if user_path(model).is_dir():
        name, revision = weights.absolute().parent.name, f"sha256:{file_digest(weights)}"
    else:
        # The hub's cache keeps each commit's files in a folder of its name.
        name, revision = model, weights.parent.name
    return Checkpoint(name=name, revision=revision, licence=_licence(model))


def _licence(model: str) -> str | None:
    """The licence that the model's card states, if it has a card and that can be had."""
    from huggingface_hub import metadata_load

    with suppress(PhonolidError, OSError, ValueError, yaml.YAMLError):
        card = metadata_load(checkpoint_file(model, "README.md")) or {}
        if licence := card.get("license"):
            return str(licence)
    return None
