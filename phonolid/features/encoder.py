"""Frames from a pretrained speech encoder, run on the speech alone."""

import math
import os
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import Field

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.spectra import power_spectra
from phonolid.core.records import Array, Floats, Mask, one_or_more
from phonolid.core.text import user_path
from phonolid.features.frame_format import FrameFormat
from phonolid.features.mel import slaney_mel_filters
from phonolid.features.protocol import Checkpoint, FrameSettings, FrameSource

_RATE, _STEP, _LENGTH = 16000, 160, 400
_WINDOW = np.hanning(_LENGTH + 1)[:-1].astype(np.float32)
_RMS_LEVEL = 0.07
# Speech of fewer steps than this gives no frames.
_LEAST_STEPS = 3
# The recipe stores frames in a byte a value. Rounding them here keeps it and `identify` alike.
_QUANTISATION_STEP = 1 / 8


class EncoderSettings(FrameSettings):
    """The settings of frames from Whisper's encoder."""

    kind: Literal["encoder"] = "encoder"
    model: str = Field(default="openai/whisper-base", description="A Whisper model's hub name or folder.")
    layers: Annotated[tuple[int, ...], one_or_more] = Field(
        default=(-4, -3, -2, -1), min_length=1, description="Their outputs stand side by side; -1 is the last."
    )
    int8: bool = Field(default=True, description="Quantise the weights.")
    window_seconds: float = Field(default=10, ge=1, le=30, description="The most speech encoded at once.")

    @property
    def audio_rate(self) -> int:
        return _RATE

    def files(self) -> list[Path]:
        return [user_path(self.model) / "model.safetensors"]

    def prepare(self) -> "Encoder":
        from phonolid.features.checkpoints import describe_checkpoint
        from phonolid.features.whisper_graph import build_graph

        graph, bands, width = build_graph(self.model, self.layers, self.int8)
        return Encoder(
            checkpoint=describe_checkpoint(self.model),
            graph=np.frombuffer(graph, np.uint8),
            mel_bands=bands,
            width=width,
            quantisation_step=_QUANTISATION_STEP,
            rms_level=_RMS_LEVEL,
            window_seconds=self.window_seconds,
        )


class Encoder(FrameSource):
    """Whisper's encoder as an ONNX `graph`. Each window of speech is brought to `rms_level` and encoded by itself."""

    kind: Literal["encoder"] = "encoder"
    checkpoint: Checkpoint | None
    graph: Array
    mel_bands: int
    width: int
    quantisation_step: float
    rms_level: float
    window_seconds: float

    @property
    def frame_format(self) -> FrameFormat:
        return FrameFormat(width=self.width, rate=FRAMES_PER_SECOND // 2, quantisation_step=self.quantisation_step)

    def checkpoints(self) -> list[Checkpoint]:
        return [self.checkpoint] if self.checkpoint else []

    def frames(self, sound: Sound, speech: Mask) -> Floats:
        samples = sound.at(_RATE)
        steps = samples[: len(samples) // _STEP * _STEP].reshape(-1, _STEP)[: len(speech)]
        steps = steps[speech[: len(steps)]]
        if len(steps) < _LEAST_STEPS:
            return self.frame_format.no_frames()
        windows = np.array_split(steps, math.ceil(len(steps) / FRAMES_PER_SECOND / self.window_seconds))
        # Whisper's input is not normalised, so without this a quiet recording would score differently.
        frames = np.vstack(
            [self.encode(window.ravel() * (self.rms_level / (window.std() + 1e-9))) for window in windows]
        )
        frames *= 1 / self.quantisation_step
        np.clip(np.rint(frames, out=frames), -128, 127, out=frames)
        frames *= self.quantisation_step
        return frames

    def encode(self, samples: Floats) -> Floats:
        """The encoder's frames `[frame, unit]` for one window of samples at 16 kHz, before they are quantised."""
        return self._session.run(None, {"mel": self.log_mel(samples)[None]})[0][0]

    def log_mel(self, samples: Floats) -> Floats:
        """Whisper's input: the log mel spectrogram `[band, frame]` of samples at 16 kHz."""
        power = power_spectra(np.pad(samples, _LENGTH // 2, "reflect"), _STEP, _WINDOW, _LENGTH)[:-1]
        mel = np.log10(np.maximum(slaney_mel_filters(_RATE, self.mel_bands).T @ power.T, 1e-10))
        # Whisper's own scaling, with a floor 80 dB below the peak.
        return ((np.maximum(mel, mel.max() - 8) + 4) / 4).astype(np.float32)

    @cached_property
    def _session(self) -> Any:
        return open_session(self.graph.tobytes())


def open_session(graph: bytes) -> Any:
    """An ONNX Runtime session that runs a serialised graph on one thread of the CPU."""
    # Otherwise the import alone stores a device id in the user's home and reports to its makers.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # Cores are shared out by file or by shard, which scales better than within one window.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
