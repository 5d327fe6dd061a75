"""Another program's recogniser. Its frames already are the scores of its states."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.core.topology import STATES
from phonolid.features.external import External, ExternalSettings
from phonolid.phonotactics.recognisers.protocol import RecogniserNeeds, RecogniserSettings
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.recognisers.training_data import RecogniserData


class ExternalRecogniserSettings(RecogniserSettings, ExternalSettings):
    """A recogniser that passes on the state scores which another program wrote."""

    kind: Literal["external"] = "external"
    acoustic_scale: PositiveFloat = Field(default=0.3, description="For soft counts.")

    def needs(self) -> RecogniserNeeds:
        return RecogniserNeeds(frames=self.part(ExternalSettings))

    def fit(self, data: RecogniserData) -> Recogniser:
        phones = data.frame_source(External).phones
        states = STATES * len(phones)
        stay = np.full((len(phones), STATES), 0.5, np.float32)
        return Recogniser.linear(phones, stay, np.eye(states), np.zeros(states), self.acoustic_scale)
