"""The schema of `config.yaml`."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import Field, NonNegativeInt, StringConstraints, ValidationError, model_validator

from phonolid.audio.encoder import EncoderSettings
from phonolid.audio.mfcc import Mfcc
from phonolid.audio.sources import EncoderByDefault
from phonolid.backends import BackendSettings, Logistic
from phonolid.config_files import Layers, Location, suggestion
from phonolid.corpus.cutting import Cutting
from phonolid.errors import PhonolidError, raise_faults
from phonolid.evaluation.decisions import Level
from phonolid.recognisers.kinds import RecogniserSettings
from phonolid.records import Record, default_kind, one_or_more
from phonolid.systems.embedding import EmbeddingSettings
from phonolid.systems.supervector import SupervectorSettings
from phonolid.systems.vsm import VsmSettings
from phonolid.tokenizers.bank import BankSettings
from phonolid.vectors.supervector import UbmSettings

R = TypeVar("R", bound=Record)

# Names become folders and Snakemake targets.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$")]
Names = Annotated[tuple[str, ...], one_or_more]

STEPS = (
    "corpus",
    "source",
    "segments",
    "features",
    "kaldi_data",
    "recogniser",
    "folds",
    "overlap",
    "bank",
    "ubm",
    "counts",
    "classifier",
    "backend",
    "scores",
    "results",
)
_RESERVED = {*STEPS, "shared", "log", "help"}


class Corpus(Record):
    manifest: str | None = Field(
        default=None, description="A manifest, a folder of languages or a Kaldi data directory."
    )
    script: str | None = Field(default=None, description="Or what writes one: a name in `local/`, or a Python file.")
    options: dict[Name, str] = Field(default={}, description="Passed to the script as `--NAME=VALUE`.")
    channel: NonNegativeInt | None = Field(
        default=None, description="For rows that name none. Default: all that differ."
    )
    shards: int = Field(default=2, ge=1, le=1000, description="Jobs that share its features and counts.")

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.manifest is None) == (self.script is None):
            raise ValueError("needs either `manifest` or `script`")
        return self


class System(Record):
    backend: BackendSettings = Field(default=Logistic(), description="The back end.")

    def _part(self, part: type[R]) -> R:
        return part(**{name: getattr(self, name) for name in part.model_fields})


class VsmSystem(System, VsmSettings, BankSettings):
    recognisers: Names = Field(default=(), description="Default: the experiment's.")

    @property
    def bank(self) -> BankSettings:
        return self._part(BankSettings)

    @property
    def classifier(self) -> VsmSettings:
        return self._part(VsmSettings)


class EmbeddingSystem(System, EmbeddingSettings):
    frames: EncoderByDefault = Field(default=EncoderSettings(), description="The frame source.")

    @property
    def classifier(self) -> EmbeddingSettings:
        return self._part(EmbeddingSettings)


class SupervectorSystem(System, SupervectorSettings):
    frames: Mfcc = Mfcc()
    ubm: UbmSettings = UbmSettings()

    @property
    def classifier(self) -> SupervectorSettings:
        return self._part(SupervectorSettings)


class Fusion(System):
    kind: Literal["fusion"] = "fusion"
    systems: Names = Field(min_length=1, description="Their classifiers' scores go into one back end.")


SystemSettings = Annotated[
    VsmSystem | EmbeddingSystem | SupervectorSystem | Fusion, Field(discriminator="kind"), default_kind("vsm")
]


class Experiment(Record):
    train: Names = Field(min_length=1, description="Corpora whose `train` and `dev` rows are used.")
    tests: Names = Field(default=(), description="Corpora whose `test` rows are scored. `a+b` joins two in one test.")
    systems: Names = Field(min_length=1, description="The systems to train and score.")
    recognisers: Names = Field(default=(), description="For the systems that name none.")
    targets: Names = Field(default=(), description="Default: all that are trained on.")
    level: Level | None = Field(default=None, description="Default: `dialect` if all labels share one language.")
    folds: int = Field(default=5, ge=2, le=100, description="Of the cross-validation that back ends are fitted on.")
    cutting: Cutting = Cutting()

    @property
    def test_corpora(self) -> list[str]:
        return list(dict.fromkeys(corpus for test in self.tests for corpus in test.split("+")))


class Config(Record):
    folders: dict[Name, str] = Field(default={}, description="Where corpora lie on this machine.")
    corpora: dict[Name, Corpus] = {}
    recognisers: dict[Name, RecogniserSettings] = {}
    systems: dict[Name, SystemSettings] = {}
    experiments: dict[Name, Experiment] = {}

    def expand(self, text: str) -> str:
        folders = {name: str(Path(folder).expanduser()) for name, folder in self.folders.items()}
        return Template(text).safe_substitute(folders)

    def faults(self) -> Iterator[tuple[Location, str]]:
        """Names that refer to nothing, or clash."""
        for location, names, section in self._references():
            known = list(getattr(self, section))
            for name in dict.fromkeys(names):
                if name not in known:
                    yield location, f"`{name}` is not under `{section}`{suggestion(name, known)}"
                elif names.count(name) > 1:
                    yield location, f"`{name}` stands twice"
        for name, experiment in self.experiments.items():
            if name in _RESERVED:
                yield ("experiments", name), "this name is taken by the recipe itself"
            for used in self._with_members(experiment.systems):
                system = self.systems.get(used)
                if isinstance(system, VsmSystem) and not (system.recognisers or experiment.recognisers):
                    yield ("experiments", name), f"needs `recognisers` for the system `{used}`"
        for name, system in self.systems.items():
            if isinstance(system, Fusion) and name in self._with_members(system.systems):
                yield ("systems", name, "systems"), "a fusion cannot hold itself"

    def _with_members(self, names: Sequence[str]) -> list[str]:
        found = list(names)
        for name in found:
            if isinstance(system := self.systems.get(name), Fusion):
                found += [member for member in system.systems if member not in found]
        return found

    def _references(self) -> Iterator[tuple[Location, Sequence[str], str]]:
        for name, recogniser in self.recognisers.items():
            yield ("recognisers", name, "corpus"), [recogniser.corpus] if recogniser.corpus else [], "corpora"
        for name, system in self.systems.items():
            if isinstance(system, VsmSystem):
                yield ("systems", name, "recognisers"), system.recognisers, "recognisers"
            if isinstance(system, Fusion):
                yield ("systems", name, "systems"), system.systems, "systems"
        for name, experiment in self.experiments.items():
            yield ("experiments", name, "train"), experiment.train, "corpora"
            for test in experiment.tests:
                yield ("experiments", name, "tests"), test.split("+"), "corpora"
            yield ("experiments", name, "systems"), experiment.systems, "systems"
            yield ("experiments", name, "recognisers"), experiment.recognisers, "recognisers"


def load_config(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Config:
    """Later files are laid over earlier ones, and `overrides` over all."""
    layers = Layers(files, overrides or {})
    try:
        config = Config.model_validate(layers.values)
    except ValidationError as error:
        keys = [key for record in _subclasses(Record) for key in record.model_fields]
        raise PhonolidError("\n".join(dict.fromkeys(layers.explain(fault, keys) for fault in error.errors()))) from None
    raise_faults([layers.describe(location, problem) for location, problem in config.faults()])
    return config


def _subclasses(base: type[Record]) -> list[type[Record]]:
    return [found for direct in base.__subclasses__() for found in (direct, *_subclasses(direct))]
