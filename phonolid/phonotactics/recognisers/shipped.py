"""The universal recogniser that comes with the ready models."""

from pathlib import Path
from typing import Literal

from phonolid.core import storage
from phonolid.features.encoder import EncoderSettings
from phonolid.phonotactics.recognisers.protocol import RecogniserNeeds, RecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import RecogniserData

FRAMES = EncoderSettings(padding_seconds=0.3)
FOLDER, NAME = Path(__file__).parent, "shipped"


class ReadyRecogniserSettings(RecogniserSettings):
    """The ready models' universal recogniser, on the frames of Whisper base. It needs no training."""

    kind: Literal["ready"] = "ready"

    def needs(self) -> RecogniserNeeds:
        return RecogniserNeeds(frames=FRAMES)

    def fit(self, data: RecogniserData) -> Recogniser:
        return shipped_recogniser()


def shipped_recogniser() -> Recogniser:
    with storage.opened(FOLDER, NAME) as (document, stored):
        return Recogniser.model_validate(document[NAME], context=storage.in_single_precision(stored))
