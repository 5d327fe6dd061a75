"""Frames from a pretrained speech encoder, run on the speech alone."""

import math
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.audio.spectra import power_spectra
from phonolid.core.records import Array, Floats, Mask, one_or_more
from phonolid.core.text import user_path
from phonolid.features.frame_format import FrameFormat
from phonolid.features.mel import slaney_mel_filters
from phonolid.features.protocol import FrameSettings, FrameSource
from phonolid.pretrained.runtime import Checkpoint, open_session

_RATE, _STEP, _LENGTH = 16000, 160, 400
_WINDOW = np.hanning(_LENGTH + 1)[:-1].astype(np.float32)
_RMS_LEVEL = 0.07
_STEPS_A_FRAME = 2
_FRAME_RATE = FRAMES_PER_SECOND // _STEPS_A_FRAME
# Whisper has no positions for more.
_MOST_SECONDS = 30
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
    window_seconds: float = Field(default=10, ge=1, le=_MOST_SECONDS, description="The most speech encoded at once.")
    padding_seconds: float = Field(
        default=0, ge=0, le=20, description="Of silence after each window. The decoder step needs it."
    )

    @model_validator(mode="after")
    def _fits_whisper(self) -> Self:
        if self.window_seconds + self.padding_seconds > _MOST_SECONDS:
            raise ValueError(f"a window with its padding may last {_MOST_SECONDS} s at most")
        return self

    @property
    def audio_rate(self) -> int:
        return _RATE

    def files(self) -> list[Path]:
        return [user_path(self.model) / "model.safetensors"]

    def gives_frames_of(self, encoder: Encoder) -> bool:
        """Whether these settings make the frames of an encoder, up to the precision of its weights."""
        name = encoder.checkpoint.name if encoder.checkpoint else None
        ours = (self.model, self.layers, self.window_seconds, self._padding_frames)
        return ours == (name, encoder.layers, encoder.window_seconds, encoder.padding_frames)

    @property
    def _padding_frames(self) -> int:
        return round(self.padding_seconds * _FRAME_RATE)

    def prepare(self) -> Encoder:
        from phonolid.pretrained.checkpoints import describe_checkpoint
        from phonolid.pretrained.encoder_graph import build_encoder

        graph, bands, width = build_encoder(self.model, self.layers, self.int8)
        return Encoder(
            checkpoint=describe_checkpoint(self.model),
            layers=self.layers,
            graph=np.frombuffer(graph, np.uint8),
            mel_bands=bands,
            width=width,
            quantisation_step=_QUANTISATION_STEP,
            rms_level=_RMS_LEVEL,
            window_seconds=self.window_seconds,
            padding_frames=self._padding_frames,
        )


class Encoder(FrameSource):
    """Whisper's encoder as an ONNX `graph`. Each window of speech is brought to `rms_level` and encoded by itself.

    `padding_frames` of silence follow each window. The decoder needs them: it learned on speech that silence follows.
    Models of format 1 recorded neither their `checkpoint` nor their `layers`.
    """

    kind: Literal["encoder"] = "encoder"
    checkpoint: Checkpoint | None
    layers: tuple[int, ...] | None = None
    graph: Array
    mel_bands: int
    width: int
    quantisation_step: float
    rms_level: float
    window_seconds: float
    padding_frames: int = 0

    @property
    def frame_format(self) -> FrameFormat:
        return FrameFormat(
            width=self.width,
            rate=_FRAME_RATE,
            quantisation_step=self.quantisation_step,
            window_frames=math.ceil(self.window_seconds * _FRAME_RATE) + self.padding_frames,
            padding_frames=self.padding_frames,
        )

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
        levelled = (window.ravel() * (self.rms_level / (window.std() + 1e-9)) for window in windows)
        padding = (0, self.padding_frames * _STEPS_A_FRAME * _STEP)
        frames = np.vstack([self.encode(np.pad(window, padding)) for window in levelled])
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
