"""The shipped kinds of system. Each has the settings of its extractor and of its classifier side by side."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from phonolid.classifiers.adapted import AdaptationSettings, AdaptedSettings
from phonolid.classifiers.background import BackgroundSettings
from phonolid.classifiers.bigrams import BigramSettings
from phonolid.classifiers.decoder import DecoderSettings
from phonolid.classifiers.embedding import EmbeddingSettings, WhiteningOptions
from phonolid.classifiers.lm_training import MOST_ORDER, LmSettings
from phonolid.classifiers.protocol import WorldChoice
from phonolid.classifiers.regression import RegressionSettings
from phonolid.classifiers.supervector import SupervectorSettings
from phonolid.classifiers.vsm_training import VsmSettings
from phonolid.config.system_protocol import OnFrames, OnRecognisers, SystemNeeds, SystemSettings
from phonolid.core.records import Names, default_kind
from phonolid.extractors.bank_training import BankOptions
from phonolid.extractors.decoder_step import DecoderStepSettings
from phonolid.extractors.durations import DurationSettings
from phonolid.extractors.ivector import IvectorSettings
from phonolid.extractors.pooling import PoolingSettings
from phonolid.extractors.ubm import UbmSettings
from phonolid.features.encoder import EncoderSettings
from phonolid.features.kinds import EncoderByDefault
from phonolid.features.pitch import PitchFluxSettings
from phonolid.features.sdc import ShiftedDeltaSettings
from phonolid.phonotactics.counting.exact import ExactSettings
from phonolid.phonotactics.counting.kinds import AnyCounterSettings


class VsmSystem(OnRecognisers, VsmSettings, BankOptions):
    """Vector space modelling: SVMs on the phone n-gram counts of banks of tokenizers."""

    kind: Literal["vsm"] = "vsm"

    def needs(self) -> SystemNeeds:
        shared_svm = self.svm_per == "system"
        return SystemNeeds(self.bank(), self.part(VsmSettings), recognisers=self.recognisers, one_classifier=shared_svm)


class LmSystem(OnRecognisers, LmSettings, BankOptions):
    """A phone n-gram language model for each class, on the counts of banks of tokenizers."""

    kind: Literal["lm"] = "lm"
    count_order: int = Field(default=MOST_ORDER, ge=1, le=MOST_ORDER, description="The order of the n-gram models.")

    @model_validator(mode="after")
    def _has_a_weight_for_each_order(self) -> Self:
        if len(self.weights) not in (0, self.count_order + 1):
            raise ValueError(f"needs {self.count_order + 1} `weights`: the uniform model's, and one for each order")
        return self

    def needs(self) -> SystemNeeds:
        return SystemNeeds(self.bank(), self.part(LmSettings), recognisers=self.recognisers)


class BigramSystem(OnRecognisers):
    """Phone bigram models on a recogniser's free loop, to which `train --from` and `--text` can add classes."""

    kind: Literal["bigrams"] = "bigrams"
    counts: AnyCounterSettings = Field(default=ExactSettings(), description="The counter.")

    def needs(self) -> SystemNeeds:
        return SystemNeeds(BankOptions(counts=self.counts).bank(), BigramSettings(), recognisers=self.recognisers)


class DurationSystem(OnRecognisers, DurationSettings, AdaptationSettings):
    """Models of phone durations, adapted to each class."""

    kind: Literal["duration"] = "duration"

    def needs(self) -> SystemNeeds:
        classifier = AdaptedSettings(relevance=self.relevance)
        return SystemNeeds(self.part(DurationSettings), classifier, recognisers=self.recognisers)


class EmbeddingSystem(OnFrames, EmbeddingSettings):
    """A classifier of frames that are pooled over a segment, by default a pretrained encoder's."""

    kind: Literal["embedding"] = "embedding"
    frames: EncoderByDefault = Field(default=EncoderSettings(), description="The frame source.")

    def needs(self) -> SystemNeeds:
        return SystemNeeds(PoolingSettings(), self.part(EmbeddingSettings), self.frames)


class OnDecoder(OnFrames):
    """A system that runs the first step of Whisper's decoder."""

    frames: Annotated[EncoderSettings, default_kind("encoder")] = Field(
        default=EncoderSettings(padding_seconds=0.3), description="The encoder. The last of its `layers` must be -1."
    )

    @model_validator(mode="after")
    def _ends_with_the_last_layer(self) -> Self:
        if self.frames.layers[-1] != -1:
            raise ValueError("the decoder reads the encoder's last layer, so `layers` must end with -1")
        return self


class DecoderSystem(OnDecoder, WhiteningOptions):
    """A classifier of the first step of Whisper's decoder: of its states, and of its own scores for the languages."""

    kind: Literal["decoder"] = "decoder"

    def needs(self) -> SystemNeeds:
        classifier = DecoderSettings(model=self.frames.model, **dict(self.part(WhiteningOptions)))
        return SystemNeeds(DecoderStepSettings(encoder=self.frames), classifier, self.frames)


class BackgroundSystem(OnDecoder):
    """The odds of each class against the world's other languages. A model with one says `unknown` by them."""

    kind: Literal["background"] = "background"
    world: str = Field(
        default="ready",
        description="A ready model's name or folder. If it has other `frames`, the decoder's own languages serve.",
    )

    def needs(self) -> SystemNeeds:
        classifier = BackgroundSettings(world=WorldChoice(model=self.world, frames=self.frames))
        step = DecoderStepSettings(encoder=self.frames)
        return SystemNeeds(PoolingSettings(), classifier, self.frames, second_extractor=step, one_classifier=True)


class SupervectorSystem(OnFrames, SupervectorSettings):
    """A linear classifier of GMM supervectors."""

    kind: Literal["supervector"] = "supervector"
    ubm: UbmSettings = UbmSettings()

    def needs(self) -> SystemNeeds:
        return SystemNeeds(self.ubm, self.part(SupervectorSettings), self.frames)


class AcousticSystem(OnFrames, AdaptationSettings):
    """A GMM-UBM system on shifted delta cepstra."""

    kind: Literal["acoustic"] = "acoustic"
    deltas: ShiftedDeltaSettings = ShiftedDeltaSettings()
    gaussians: int = Field(default=256, ge=1, le=2048, description="Of the background model. The paper has 2048.")
    by_gender: bool = Field(default=True, description="Adapt each class's model again, to its men and to its women.")

    def needs(self) -> SystemNeeds:
        ubm = UbmSettings(deltas=self.deltas, gaussians=self.gaussians, acoustic_scale=1)
        return SystemNeeds(ubm, self.part(AdaptedSettings), self.frames)


class PitchSystem(OnFrames, AdaptationSettings):
    """A GMM-UBM system on pitch flux."""

    kind: Literal["pitch"] = "pitch"
    frames: Annotated[PitchFluxSettings, default_kind("pitch")] = Field(
        default=PitchFluxSettings(), description="The frame source."
    )
    gaussians: int = Field(default=16, ge=1, le=2048, description="Of the background model.")

    def needs(self) -> SystemNeeds:
        ubm = UbmSettings(deltas="none", gaussians=self.gaussians, acoustic_scale=1)
        return SystemNeeds(ubm, AdaptedSettings(relevance=self.relevance), self.frames)


class IvectorSystem(OnFrames, IvectorSettings):
    """Logistic regression on i-vectors."""

    kind: Literal["ivector"] = "ivector"
    classifier: RegressionSettings = RegressionSettings()

    def needs(self) -> SystemNeeds:
        return SystemNeeds(self.part(IvectorSettings), self.classifier, self.frames)


class FusionSystem(SystemSettings):
    """One back end on the scores of other systems."""

    kind: Literal["fusion"] = "fusion"
    systems: Names = Field(min_length=1, description="Its members.")
    fuses: Literal["classifiers", "backends"] = Field(
        default="classifiers", description="What of the members its back end reads."
    )
    shortcut: float | None = Field(
        default=None, gt=0, le=1, description="Where its first member's top posterior is this high, that answers alone."
    )

    def needs(self) -> SystemNeeds:
        return SystemNeeds(systems=self.systems, member_backends=self.fuses == "backends", shortcut=self.shortcut)
