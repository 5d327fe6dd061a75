"""Graphs that are converted from the hub's weights on first use, and kept in the user's cache."""

import sys
from contextlib import suppress
from pathlib import Path

import numpy as np
import platformdirs

from phonolid.core import storage
from phonolid.core.locks import locked
from phonolid.core.records import Array, Ints, Record
from phonolid.errors import ModelError, PhonolidError


class _Converted(Record):
    graph: Array


class Conversion(Record):
    """How a graph is made from a `checkpoint`: as these `encoder_layers`, or with None as the decoder step."""

    checkpoint: str
    encoder_layers: tuple[int, ...] | None

    def convert(self) -> Ints:
        """The bytes of the graph, with int8 weights."""
        from phonolid.pretrained.decoder_graph import build_decoder_step
        from phonolid.pretrained.encoder_graph import build_encoder

        if self.encoder_layers:
            graph, _, _ = build_encoder(self.checkpoint, self.encoder_layers, int8=True)
        else:
            graph = build_decoder_step(self.checkpoint, int8=True).graph
        return np.frombuffer(graph, np.uint8)

    def cached(self, name: str) -> Ints:
        """The bytes of the graph, from the cache. It is converted if no sound one lies there under that name."""
        folder = platformdirs.user_cache_path("phonolid") / "graphs" / name
        with suppress(PhonolidError):
            return _read(folder)
        try:
            with locked(folder / "lock", _say_waiting):
                # Another process may have made it meanwhile.
                with suppress(PhonolidError):
                    return _read(folder)
                graph = self.convert()
                storage.save(_Converted(graph=graph), folder, "converted")
                return graph
        except OSError as error:
            raise ModelError(f"{folder}: the converted weights cannot be kept here: {error.strerror}") from None


def _read(folder: Path) -> Ints:
    converted: _Converted = storage.load(_Converted, folder, "converted")
    return converted.graph


def _say_waiting() -> None:
    print("Waiting for another phonolid, which is fetching the same weights ...", file=sys.stderr)
