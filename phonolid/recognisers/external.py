"""Another program's recogniser. Its frames already are the scores of its states."""

from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid import storage
from phonolid.audio.external import External, ExternalSettings
from phonolid.kaldi.monophones import STATES
from phonolid.recognisers.material import Material
from phonolid.recognisers.recogniser import Recogniser


class ExternalRecogniser(ExternalSettings):
    kind: Literal["external"] = "external"
    acoustic_scale: PositiveFloat = Field(default=0.3, description="For soft counts.")

    @property
    def frames(self) -> ExternalSettings:
        return self.part(ExternalSettings)

    def fit(self, material: Material) -> Recogniser:
        source: External = storage.load(External, material.source, "source")
        phones = source.phones
        states = STATES * len(phones)
        stay = np.full((len(phones), STATES), 0.5, np.float32)
        return Recogniser.linear(phones, stay, np.eye(states), np.zeros(states), self.acoustic_scale)
