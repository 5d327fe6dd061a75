"""The ready models, which ship as their fitted parts alone. Whisper's graphs are added as they are read."""

import os
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from phonolid.core import storage
from phonolid.core.text import user_path
from phonolid.errors import ModelError
from phonolid.inference.model_format import holds_a_model
from phonolid.inference.pipeline import Pipeline

DEFAULT, FAST = NAMES = ("ready", "ready-fast")
FOLDER = Path(__file__).with_name("ready_models")
_RECOGNISERS = Path(__file__).parents[1] / "phonotactics/recognisers"


def is_ready(name: str | os.PathLike[str]) -> bool:
    """Whether a name stands for a shipped model. A model of that name in the current folder comes first."""
    return name in NAMES and not holds_a_model(Path(name))


def description_file(model: str) -> Path:
    """The JSON file of a model by its name or folder, which changes whenever the model does."""
    return FOLDER / f"{model}.json" if is_ready(model) else user_path(model) / "model.json"


def read_ready[P: Pipeline](model_type: type[P], name: str, with_graphs: bool = True) -> P:
    """A shipped model. Without its graphs it needs no download, and can be described but not run."""
    from phonolid.pretrained.conversion import Conversion

    document, arrays = read_stored(FOLDER, name)
    # Outside the block, since a failed download is no damage to the model.
    if with_graphs:
        for place, graph in document["graphs"].items():
            arrays[place] = Conversion(**graph["conversion"]).cached(graph["cached_as"])
    return model_type.model_validate(document[name], context=arrays)


def read_stored(folder: Path, name: str) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """The document and arrays of a model, with those that it has `borrowed` from another shipped record."""
    with storage.opened(folder, name, ModelError) as (document, stored):
        arrays = storage.in_single_precision(stored)
    borrowed = document.get("borrowed", {})
    for lender in {lender for lender, _ in borrowed.values()}:
        with storage.opened(FOLDER if lender in NAMES else _RECOGNISERS, lender, ModelError) as (_, stored):
            lent = {place: stored[there] for place, (owner, there) in borrowed.items() if owner == lender}
            arrays |= storage.in_single_precision(lent)
    return document, arrays
