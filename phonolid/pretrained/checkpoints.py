"""The files of a pretrained model, from a folder or from the Hugging Face hub."""

import os
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import NamedTuple

from phonolid.core.files import file_digest
from phonolid.core.text import user_path
from phonolid.errors import ModelError
from phonolid.pretrained.runtime import Checkpoint

WEIGHTS = "model.safetensors"
# The variable that names a folder which stands in for the hub.
HUB_FOLDER = "PHONOLID_HUB"
# People set huge timeouts to mean none, but the hub's client fails to connect with one of over 24 days.
_LONGEST_TIMEOUT_SECONDS = 86_400


class Pin(NamedTuple):
    """The revision of a hub model that is used, and the size and SHA-256 of its weights."""

    revision: str
    licence: str
    megabytes: int
    sha256: str


PINS = {
    "openai/whisper-base": Pin(
        "e37978b90ca9030d5170a5c07aadb050351a65bb",
        "apache-2.0",
        290,
        "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
    ),
    "openai/whisper-small": Pin(
        "973afd24965f72e36ca33b3055d56a652f456b4d",
        "apache-2.0",
        967,
        "1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b",
    ),
}


def checkpoint_file(model: str, name: str) -> Path:
    """The path of one of the model's files, which is downloaded if need be. Pinned weights are checked."""
    pin, folder = PINS.get(model), _folder_of(model)
    path = folder / name if folder else _downloaded(model, name, pin)
    if pin and name == WEIGHTS and _digest_once(path) != pin.sha256:
        raise ModelError(
            f"{path.resolve()}: is damaged, or is not revision {pin.revision} of {model}. Delete it and fetch it again."
        )
    return path


def describe_checkpoint(model: str) -> Checkpoint:
    """Where the weights come from. A folder is known by its own name, and by a hash in the place of a revision."""
    if pin := PINS.get(model):
        return Checkpoint(name=model, revision=pin.revision, licence=pin.licence)
    weights = checkpoint_file(model, WEIGHTS)
    if _folder_of(model):
        name, revision = weights.absolute().parent.name, f"sha256:{file_digest(weights)}"
    else:
        # The hub's cache keeps each commit's files in a folder of its name.
        name, revision = model, weights.parent.name
    return Checkpoint(name=name, revision=revision, licence=_licence(model))


def _folder_of(model: str) -> Path | None:
    """The folder that holds a model's files, or None if they are on the hub."""
    if (folder := user_path(model)).is_dir():
        return folder
    if not (stand_in := os.environ.get(HUB_FOLDER)):
        return None
    if not (folder := user_path(stand_in) / model).is_dir():
        raise ModelError(f"{folder}: no such folder. {HUB_FOLDER} is set, so the files of {model} must lie there.")
    return folder


def _downloaded(model: str, name: str, pin: Pin | None) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    from huggingface_hub import constants, hf_hub_download, try_to_load_from_cache

    constants.HF_HUB_ETAG_TIMEOUT = min(constants.HF_HUB_ETAG_TIMEOUT, _LONGEST_TIMEOUT_SECONDS)
    constants.HF_HUB_DOWNLOAD_TIMEOUT = min(constants.HF_HUB_DOWNLOAD_TIMEOUT, _LONGEST_TIMEOUT_SECONDS)
    revision = pin.revision if pin else None
    try:
        if name == WEIGHTS and not try_to_load_from_cache(model, name, revision=revision):
            size = f", {pin.megabytes} MB," if pin else ""
            print(f"Downloading {model}{size} from the Hugging Face hub. This is done once.", file=sys.stderr)
        return Path(hf_hub_download(model, name, revision=revision))
    except Exception as error:  # The hub's and its HTTP client's exceptions share no base class.
        raise ModelError(
            f"{model!r} is not a folder, and its {name} could not be downloaded: {str(error).strip().splitlines()[0]}\n"
            f"With no network, set {HUB_FOLDER} to a folder with {model}/{name}, or train with `--preset scratch`."
        ) from None


@cache
def _digest_once(path: Path) -> str:
    return file_digest(path)


def _licence(model: str) -> str | None:
    """The licence that the model's card states, if it has a card and that can be had."""
    import yaml
    from huggingface_hub import metadata_load

    with suppress(ModelError, OSError, ValueError, yaml.YAMLError):
        card = metadata_load(checkpoint_file(model, "README.md")) or {}
        if licence := card.get("license"):
            return str(licence)
    return None
