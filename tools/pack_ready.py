"""Writes the models of the experiment `world` into the package as the ready models, without Whisper's graphs."""

import argparse
import hashlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from phonolid.core import storage
from phonolid.core.records import Ints
from phonolid.extractors.decoder_step import DecoderStep
from phonolid.features.encoder import Encoder
from phonolid.inference import ready
from phonolid.inference.model import Model
from phonolid.inference.model_format import FORMAT
from phonolid.pretrained.conversion import Conversion

_NAME_DIGITS = 12
# These make nearly all of the size, and lie between -1 and 1.
_IN_HALF_PRECISION = (".damped_axes", ".directions")


def conversions(model: Model) -> Iterator[tuple[str, Conversion]]:
    """The place of each of a model's graphs among its arrays, and the way to make it."""
    for number, front_end in enumerate(model.front_ends):
        if isinstance(source := front_end.source, Encoder) and source.checkpoint:
            way = Conversion(checkpoint=source.checkpoint.name, encoder_layers=source.layers)
            yield f"front_ends.{number}.source.graph", way
    for number, branch in enumerate(model.branches):
        if isinstance(step := branch.extractors[0], DecoderStep):
            yield (
                f"branches.{number}.extractors.0.graph",
                Conversion(checkpoint=step.checkpoint.name, encoder_layers=None),
            )


def graph_name(graph: Ints) -> str:
    """The name under which users' caches keep a graph."""
    return hashlib.sha256(graph.data).hexdigest()[:_NAME_DIGITS]


def pack(model: Model, folder: Path, name: str) -> None:
    """Save a model with a conversion in the place of each of its graphs."""
    fields, arrays = storage.separate_arrays(model)
    arrays |= {place: array.astype(np.float16) for place, array in arrays.items() if place.endswith(_IN_HALF_PRECISION)}
    omitted = {}
    for place, conversion in conversions(model):
        # Only the sizes are compared, since rounding differs with the processor.
        if len(conversion.convert()) != len(arrays[place]):
            raise SystemExit(f"Users' conversions would not give {place}. Run the experiment again, with `int8`.")
        omitted[place] = {"cached_as": graph_name(arrays[place]), "conversion": conversion.model_dump()}
        arrays[place] = np.zeros(0, np.uint8)
    storage.save(Model.model_validate(fields, context=arrays), folder, name, format=FORMAT, graphs=omitted)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exp", type=Path, default=Path("exp"))
    experiment = parser.parse_args().exp / "world"
    for name in ready.NAMES:
        pack(Model.load(experiment / name / "model"), ready.FOLDER, name)


if __name__ == "__main__":
    main()
