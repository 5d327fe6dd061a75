"""The extractor that runs one step of Whisper's decoder on its encoder's frames."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
from scipy.special import log_softmax

from phonolid.core.records import Array, Floats
from phonolid.core.statistics import Statistics
from phonolid.errors import PhonolidError
from phonolid.extractors.protocol import Extractor, ExtractorData, ExtractorSettings
from phonolid.features.encoder import EncoderSettings
from phonolid.features.frame_format import FrameFormat
from phonolid.pretrained.runtime import Checkpoint, open_session


class DecoderStepSettings(ExtractorSettings):
    """The settings of the decoder step, which are those of the encoder that it reads."""

    kind: Literal["decoder-step"] = "decoder-step"
    encoder: EncoderSettings

    def files(self) -> list[Path]:
        return self.encoder.files()

    def fit(self, data: ExtractorData) -> DecoderStep:
        from phonolid.pretrained.checkpoints import describe_checkpoint
        from phonolid.pretrained.decoder_graph import build_decoder_step, least_padding_seconds

        if self.encoder.padding_seconds < (needed := least_padding_seconds(self.encoder.model)):
            raise PhonolidError(
                f"{self.encoder.model}: its decoder reads the language from the silence after the speech, and takes "
                f"most speech for English without it. Give its frames `padding_seconds: {needed:g}`."
            )
        built = build_decoder_step(self.encoder.model, self.encoder.int8)
        return DecoderStep(
            checkpoint=describe_checkpoint(self.encoder.model),
            graph=np.frombuffer(built.graph, np.uint8),
            frame_width=built.frame_width,
            states=built.states,
            languages=built.languages,
        )


class DecoderStep(Extractor):
    """The decoder's answer to the start token, as an ONNX `graph` on the last `frame_width` values of each frame.

    It stores a segment's number of speech frames, and then two sums over its windows, each weighted by its own number:
    of `states` values from the decoder's layers, and of the log posteriors of Whisper's `languages`.
    """

    kind: Literal["decoder-step"] = "decoder-step"
    checkpoint: Checkpoint
    graph: Array
    frame_width: int
    states: int
    languages: tuple[str, ...]

    def apply(self, features: Iterable[Floats], frame_format: FrameFormat) -> Statistics:
        width = self.states + len(self.languages)
        rows = []
        for frames in features:
            rows.append(np.zeros(1 + width))
            for window in frame_format.windows(frames):
                rows[-1] += (len(window) - frame_format.padding_frames) * np.append(1, self.step(window))
        return Statistics.of_sums(rows, (1, width), frame_format.rate)

    def step(self, window: Floats) -> Floats:
        """The states and then the log posteriors, for one window's frames with their padding."""
        last_layer = np.ascontiguousarray(window[None, :, -self.frame_width :], np.float32)
        states, logits = np.split(self._session.run(None, {"frames": last_layer})[0].ravel(), [self.states])
        return np.append(states, log_softmax(logits))

    @cached_property
    def _session(self) -> Any:
        return open_session(self.graph.tobytes())
