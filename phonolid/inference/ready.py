"""The ready models, which ship as their fitted parts alone. Whisper's graphs are added as they are read."""

import os
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonolid.core import storage
from phonolid.errors import ModelError
from phonolid.inference.model_format import holds_a_model
from phonolid.inference.pipeline import Pipeline

DEFAULT = "ready"
NAMES = (DEFAULT, "ready-fast")
FOLDER = Path(__file__).with_name("ready_models")


def is_ready(name: str | os.PathLike[str]) -> bool:
    """Whether a name stands for a shipped model. A model of that name in the current folder comes first."""
    return name in NAMES and not holds_a_model(Path(name))


def read_ready[P: Pipeline](model_type: type[P], name: str, with_graphs: bool = True) -> P:
    """A shipped model. Without its graphs it needs no download, and can be described but not run."""
    from phonolid.pretrained.conversion import Conversion

    with storage.opened(FOLDER, name, ModelError) as (document, stored):
        arrays = in_single_precision(stored)
    # Outside the block, since a failed download is no damage to the model.
    if with_graphs:
        for place, graph in document["graphs"].items():
            arrays[place] = Conversion(**graph["conversion"]).cached(graph["cached_as"])
    return model_type.model_validate(document[name], context=arrays)


def in_single_precision(stored: storage.Arrays) -> dict[str, NDArray[Any]]:
    """The arrays of a shipped model, the largest of which are stored in half precision."""
    return {place: array.astype(np.float32) if array.dtype == np.float16 else array for place, array in stored.items()}
