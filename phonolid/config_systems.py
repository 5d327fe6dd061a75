"""The kinds of system. Each is the flat union of the settings of its extractors and its classifier."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from phonolid.audio.encoder import EncoderSettings
from phonolid.audio.mfcc import Mfcc
from phonolid.audio.pitch import PitchFlux
from phonolid.audio.sources import EncoderByDefault, FrameSettings
from phonolid.backends.kinds import BackendSettings
from phonolid.backends.logistic import Logistic
from phonolid.records import Names, Record, default_kind
from phonolid.systems.adapted import AdaptationSettings, AdaptedSettings
from phonolid.systems.embedding import EmbeddingSettings
from phonolid.systems.ivector import RegressionSettings
from phonolid.systems.lm import MOST_ORDER, LmSettings
from phonolid.systems.supervector import SupervectorSettings
from phonolid.systems.vsm import VsmSettings
from phonolid.tokenizers.bank import BankSettings
from phonolid.vectors.durations import DurationSettings
from phonolid.vectors.ivector import IvectorSettings
from phonolid.vectors.supervector import ShiftedDeltas, UbmSettings


class System(Record):
    backend: BackendSettings = Field(default=Logistic(), description="The back end.")


class OnRecognisers(System):
    recognisers: Names = Field(default=(), description="Default: the experiment's.")


class OnFrames(System):
    frames: FrameSettings = Field(default=Mfcc(), description="The frame source.")


class VsmSystem(OnRecognisers, VsmSettings, BankSettings):
    @property
    def classifier(self) -> VsmSettings:
        return self.part(VsmSettings)


class LmSystem(OnRecognisers, LmSettings, BankSettings):
    count_order: int = Field(default=MOST_ORDER, ge=1, le=MOST_ORDER, description="The order of the n-gram models.")

    @model_validator(mode="after")
    def _has_a_weight_for_each_order(self) -> Self:
        if len(self.weights) not in (0, self.count_order + 1):
            raise ValueError(f"needs {self.count_order + 1} `weights`: the uniform model's, and one for each order")
        return self

    @property
    def classifier(self) -> LmSettings:
        return self.part(LmSettings)


class Adapting(AdaptationSettings):
    @property
    def classifier(self) -> AdaptedSettings:
        return AdaptedSettings(relevance=self.relevance)


class DurationSystem(OnRecognisers, DurationSettings, Adapting):
    @property
    def background(self) -> DurationSettings:
        return self.part(DurationSettings)


class EmbeddingSystem(OnFrames, EmbeddingSettings):
    frames: EncoderByDefault = Field(default=EncoderSettings(), description="The frame source.")

    @property
    def background(self) -> None:
        return None

    @property
    def classifier(self) -> EmbeddingSettings:
        return self.part(EmbeddingSettings)


class SupervectorSystem(OnFrames, SupervectorSettings):
    ubm: UbmSettings = UbmSettings()

    @property
    def background(self) -> UbmSettings:
        return self.ubm

    @property
    def classifier(self) -> SupervectorSettings:
        return self.part(SupervectorSettings)


class AcousticSystem(OnFrames, Adapting):
    kind: Literal["acoustic"] = "acoustic"
    deltas: ShiftedDeltas = ShiftedDeltas()
    gaussians: int = Field(default=256, ge=1, le=2048, description="Of the background model. The paper has 2048.")
    by_gender: bool = Field(default=True, description="Adapt each class's model again, to its men and to its women.")

    @property
    def background(self) -> UbmSettings:
        return UbmSettings(deltas=self.deltas, gaussians=self.gaussians, acoustic_scale=1)


class PitchSystem(OnFrames, Adapting):
    kind: Literal["pitch"] = "pitch"
    frames: Annotated[PitchFlux, default_kind("pitch")] = Field(default=PitchFlux(), description="The frame source.")
    gaussians: int = Field(default=16, ge=1, le=2048, description="Of the background model.")

    @property
    def background(self) -> UbmSettings:
        return UbmSettings(deltas="none", gaussians=self.gaussians, acoustic_scale=1)


class IvectorSystem(OnFrames, IvectorSettings):
    classifier: RegressionSettings = RegressionSettings()

    @property
    def background(self) -> IvectorSettings:
        return self.part(IvectorSettings)


class Fusion(System):
    kind: Literal["fusion"] = "fusion"
    systems: Names = Field(min_length=1, description="Its members.")
    fuses: Literal["classifiers", "backends"] = Field(
        default="classifiers", description="What of the members its back end reads."
    )


RecogniserSystem = VsmSystem | LmSystem | DurationSystem
FrameSystem = EmbeddingSystem | SupervectorSystem | AcousticSystem | PitchSystem | IvectorSystem
SystemSettings = Annotated[RecogniserSystem | FrameSystem | Fusion, Field(discriminator="kind"), default_kind("vsm")]
