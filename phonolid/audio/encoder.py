"""Frames from a pretrained speech encoder, run on the speech alone."""

import math
import os
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from phonolid.audio.layout import Layout
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.spectra import mel_filters, power_spectra
from phonolid.audio.speech import Detector, LearnedDetector
from phonolid.records import Array, Floats, Record, one_or_more

_RATE, _STEP, _LENGTH = 16000, 160, 400
_WINDOW = np.hanning(_LENGTH + 1)[:-1].astype(np.float32)
_LEVEL = 0.07
# The recipe stores frames in a byte a value. Rounding them here keeps it and `identify` alike.
_GRID = 1 / 8


class EncoderSettings(Record):
    kind: Literal["encoder"] = "encoder"
    model: str = Field(default="openai/whisper-base", description="A Whisper model's hub name or folder.")
    layers: Annotated[tuple[int, ...], one_or_more] = Field(
        default=(-4, -3, -2, -1), min_length=1, description="Their outputs stand side by side; -1 is the last."
    )
    int8: bool = Field(default=True, description="Quantise the weights.")
    window_seconds: float = Field(default=10, ge=1, le=30, description="The most speech encoded at once.")
    speech: Detector = Field(default=LearnedDetector(), description="Other audio is cut out before encoding.")

    sample_rate: ClassVar[int] = _RATE

    def prepare(self) -> "Encoder":
        from phonolid.audio.whisper_graph import build_graph

        graph, bands, width = build_graph(self.model, self.layers, self.int8)
        return Encoder(
            graph=np.frombuffer(graph, np.uint8),
            bands=bands,
            layout=Layout(width=width, rate=FRAMES_PER_SECOND // 2, grid=_GRID),
            window_seconds=self.window_seconds,
            speech=self.speech,
        )


class Encoder(Record):
    kind: Literal["encoder"] = "encoder"
    graph: Array
    bands: int
    layout: Layout
    window_seconds: float
    speech: Detector

    def frames(self, sound: Sound) -> Floats:
        speech, samples = sound.speech(self.speech), sound.at(_RATE)
        steps = samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP)[: len(speech)]
        steps = steps[speech[: len(steps)]]
        if len(steps) < 3:
            return self.layout.no_frames()
        windows = np.array_split(steps, math.ceil(len(steps) / FRAMES_PER_SECOND / self.window_seconds))
        # Whisper's input is not normalised, so without this a quiet recording would score differently.
        frames = np.vstack([self.encode(window.ravel() * (_LEVEL / (window.std() + 1e-9))) for window in windows])
        frames *= 1 / _GRID
        np.clip(np.rint(frames, out=frames), -128, 127, out=frames)
        frames *= _GRID
        return frames

    def encode(self, samples: Floats) -> Floats:
        return self._session.run(None, {"mel": self.log_mel(samples)[None]})[0][0]

    def log_mel(self, samples: Floats) -> Floats:
        """Whisper's input, `[band, frame]`."""
        power = power_spectra(np.pad(samples, _LENGTH // 2, "reflect"), _STEP, _WINDOW, _LENGTH)[:-1]
        mel = np.log10(np.maximum(mel_filters(_RATE, self.bands, 0, librosa=True).T @ power.T, 1e-10))
        return ((np.maximum(mel, mel.max() - 8) + 4) / 4).astype(np.float32)

    @cached_property
    def _session(self) -> Any:
        return open_session(self.graph.tobytes())


def open_session(graph: bytes) -> Any:
    # Otherwise the import alone stores a device id in the user's home and reports to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Cores are shared out by file or by shard, which scales better than within one window.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
