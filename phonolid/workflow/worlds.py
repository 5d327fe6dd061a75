"""Finds the world's languages for an encoder: in a model that was fitted on its frames, or else in its own decoder."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from phonolid.backends.calibration import Calibration
from phonolid.classifiers.decoder import DecoderClassifier
from phonolid.classifiers.embedding import Embedding
from phonolid.classifiers.protocol import WorldChoice
from phonolid.classifiers.world import World
from phonolid.core.statistics import Statistics
from phonolid.corpus.labels import language_of
from phonolid.corpus.world import english_names
from phonolid.features.encoder import Encoder
from phonolid.inference import ready
from phonolid.pretrained.decoder_graph import language_tokens

_CLASSIFIERS = ("embedding", "decoder")
# Of the five streams of a world, only Whisper's log posteriors count.
_DECODER_SCALES = np.array([[0.0, 0, 1, 0, 0], [0, 0, 0, 0, 0]])


def find_world(choice: WorldChoice, statistics: Statistics) -> World:
    """The world that reads these statistics, which are of pooling and of the decoder step.

    Only the parts that it needs are built. A whole model would make all classifiers depend on the back ends' code.
    """
    path = ready.description_file(choice.model)
    document, arrays = ready.read_stored(path.parent, path.stem)
    model = document[path.stem]
    by_kind = ([each for each in model["branches"] if each["classifier"]["kind"] == kind] for kind in _CLASSIFIERS)
    calibrations = (each for each in _leaves(model["backend"]) if arrays[each["scales"]].shape == _DECODER_SCALES.shape)
    for pooled, decoded, calibration in zip(*by_kind, calibrations, strict=False):
        source = model["front_ends"][pooled["front_ends"][0]]["source"]
        if choice.frames.gives_frames_of(Encoder.model_validate(source, context=arrays)):
            classes = model["classes"]
            parts = {
                "languages": classes,
                "names": {label: model["names"].get(language_of(label), label) for label in classes},
                "log_priors": model["log_priors"] or np.zeros(len(classes)),
                "frames": pooled["classifier"],
                "decoder": decoded["classifier"],
                "calibration": calibration,
            }
            return World.model_validate(parts, context=arrays)
    return _of_decoder(choice.frames.model, statistics)


def _leaves(backend: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """The calibrations that read classifiers directly, in a stored back end."""
    if backend["kind"] == "calibration":
        yield backend
    for member in backend.get("members", ()):
        yield from _leaves(member)


def _of_decoder(checkpoint: str, statistics: Statistics) -> World:
    """A world of Whisper's own scores, which have their priors in them."""
    languages = tuple(language_tokens(checkpoint))
    (_, frame_width), (_, step_width) = statistics.widths
    count = len(languages)
    return World(
        languages=languages,
        names=english_names(languages),
        log_priors=np.zeros(count),
        frames=Embedding.untrained(frame_width, count),
        decoder=DecoderClassifier(states=Embedding.untrained(step_width - count, count), tokens=np.arange(count)),
        calibration=Calibration(scales=_DECODER_SCALES, offsets=np.zeros((2, count)), seconds_range=(1, 10)),
    )
