"""Writes the models of the experiment `world` into the package, with their recogniser and without Whisper's graphs."""

import argparse
import hashlib
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from phonolid.core import storage
from phonolid.core.records import Record
from phonolid.extractors.decoder_step import DecoderStep
from phonolid.features.encoder import Encoder
from phonolid.inference import ready
from phonolid.inference.model import Model
from phonolid.inference.model_format import FORMAT
from phonolid.phonotactics.recognisers import shipped
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.pretrained.conversion import Conversion
from phonolid.workflow.from_text import bigram_branch, recogniser_of

_NAME_DIGITS = 12
# These make nearly all of the size, and need no more precision.
_IN_HALF_PRECISION = r"(damped_axes|directions|classifier\.values|projection\.layers\.\d\.weights)$"
_LEAST_LARGE = 10_000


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


def _digest(array: NDArray[Any]) -> str:
    """A hash of an array. That of a graph is its name in users' caches."""
    return hashlib.sha256(array.tobytes()).hexdigest()[:_NAME_DIGITS]


def pack(model: Model, folder: Path, name: str, lenders: Sequence[tuple[str, Record]] = ()) -> None:
    """Save a model with a conversion in the place of each of its graphs.

    A large array that one of the `lenders` has is left out too. Those are records that ship, each with its name.
    """
    fields, arrays = storage.separate_arrays(model)
    graphs = {}
    for place, conversion in conversions(model):
        # Only the sizes are compared, since rounding differs with the processor.
        if len(conversion.convert()) != len(arrays[place]):
            raise SystemExit(f"Users' conversions would not give {place}. Run the experiment again, with `int8`.")
        graphs[place] = {"cached_as": _digest(arrays[place]), "conversion": conversion.model_dump()}
    lent = {
        _digest(array): (lender, place)
        for lender, record in reversed(lenders)
        for place, array in storage.separate_arrays(record)[1].items()
    }
    large = (place for place, array in arrays.items() if array.size >= _LEAST_LARGE and place not in graphs)
    borrowed = {place: lent[digest] for place in large if (digest := _digest(arrays[place])) in lent}
    kept = _in_half_precision(arrays) | dict.fromkeys([*graphs, *borrowed], np.zeros(0, np.uint8))
    storage.save(
        Model.model_validate(fields, context=kept), folder, name, format=FORMAT, graphs=graphs, borrowed=borrowed
    )


def pack_recogniser(recogniser: Recogniser, folder: Path) -> None:
    fields, arrays = storage.separate_arrays(recogniser)
    storage.save(Recogniser.model_validate(fields, context=_in_half_precision(arrays)), folder, shipped.NAME)


def _in_half_precision(arrays: storage.Arrays) -> dict[str, NDArray[Any]]:
    halved = (place for place in arrays if re.search(_IN_HALF_PRECISION, place))
    return dict(arrays) | {place: arrays[place].astype(np.float16) for place in halved}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exp", type=Path, default=Path("exp"))
    experiment = parser.parse_args().exp / "world"
    fast, full = (Model.load(experiment / name / "model") for name in (ready.FAST, ready.DEFAULT))
    recogniser = recogniser_of(fast.branches[bigram_branch(fast)])
    pack_recogniser(recogniser, shipped.FOLDER)
    pack(fast, ready.FOLDER, ready.FAST, [(shipped.NAME, recogniser)])
    pack(full, ready.FOLDER, ready.DEFAULT, [(shipped.NAME, recogniser), (ready.FAST, fast)])


if __name__ == "__main__":
    main()
