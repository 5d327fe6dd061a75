"""The schema of `config.yaml`."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Annotated, Any, Self

from pydantic import Field, NonNegativeInt, PrivateAttr, StringConstraints, ValidationError, model_validator

from phonolid.audio.bottleneck import BottleneckSettings
from phonolid.audio.mfcc import Mfcc
from phonolid.audio.sources import AnyFrameSettings
from phonolid.closure import closure
from phonolid.config_files import Layers, Location, suggestion
from phonolid.config_systems import Fusion, OnFrames, OnRecognisers, SystemSettings
from phonolid.corpus.cutting import Cuts, Cutting
from phonolid.errors import PhonolidError, raise_faults
from phonolid.evaluation.decisions import Level
from phonolid.outputs import OUTPUTS
from phonolid.recognisers.gmm_training import GmmTraining
from phonolid.recognisers.kinds import Derived, Listening, OnAlignments, RecogniserSettings
from phonolid.recognisers.neural import NeuralTraining
from phonolid.records import Names, Record, records_within
from phonolid.sweeps import Sweep, expand_sweeps
from phonolid.text import user_path

# Names become folders and Snakemake targets.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$")]
Faults = Iterator[tuple[Location, str]]

_RESERVED = {*OUTPUTS, "shared", "log", "help"}


class Corpus(Record):
    manifest: str | None = Field(
        default=None, description="A manifest, a folder of languages or a Kaldi data directory."
    )
    script: str | None = Field(default=None, description="Or what writes one: a name in `local/`, or a Python file.")
    options: dict[Name, str] = Field(default={}, description="Passed to the script as `--NAME=VALUE`.")
    channel: NonNegativeInt | None = Field(
        default=None, description="For rows that name none. Default: all that differ."
    )
    allow_commands: bool = Field(default=False, description="Run the commands in a Kaldi data directory's `wav.scp`.")
    languages: Names = Field(
        default=(), description="If given, any other label is an error. Their dialects are allowed."
    )
    collection: str = Field(default="", description="For all rows. A test may not share one with the training.")
    shards: int = Field(default=2, ge=1, le=1000, description="Jobs that share its features and counts.")

    displaces = {"manifest": ("script", "options"), "script": ("manifest", "allow_commands")}

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.manifest is None) == (self.script is None):
            raise ValueError("needs either `manifest` or `script`")
        return self


class Experiment(Record):
    train: Names = Field(
        min_length=1, description="Corpora whose `train` and `dev` rows are used. `a|b` is `a` if its folders are set."
    )
    tests: Names = Field(default=(), description="Corpora whose `test` rows are scored. `a+b` joins two in one test.")
    systems: Names = Field(min_length=1, description="The systems to train and score.")
    recognisers: Names = Field(default=(), description="For the systems that name none.")
    targets: Names = Field(default=(), description="Default: all that are trained on.")
    tasks: dict[Name, Names] = Field(default={}, description="Further closed-set tasks, each with its targets.")
    level: Level | None = Field(default=None, description="Default: `dialect` if all labels share one language.")
    folds: int = Field(default=5, ge=2, le=100, description="Of the cross-validation that back ends are fitted on.")
    cutting: Cutting = Cutting()
    test_cuts: Cuts = Field(
        default=(), description="Each test row is also scored on at most so many seconds of speech."
    )
    baselines: dict[Name, Names] = Field(default={}, description="A system, and those that are tested against it.")

    @property
    def test_corpora(self) -> list[str]:
        return list(dict.fromkeys(corpus for test in self.tests for corpus in test.split("+")))


class Config(Record):
    folders: dict[Name, str] = Field(default={}, description="Where corpora lie on this machine.")
    catalogue: dict[Name, str] = Field(default={}, description="What each folder holds, to be said if it is not set.")
    corpora: dict[Name, Corpus] = {}
    recognisers: dict[Name, RecogniserSettings] = {}
    systems: dict[Name, SystemSettings] = {}
    experiments: dict[Name, Experiment] = {}
    _sweeps: dict[str, Sweep] = PrivateAttr({})
    _unfit: dict[str, str] = PrivateAttr({})

    @property
    def sweeps(self) -> dict[str, Sweep]:
        return self._sweeps

    @property
    def unfit(self) -> dict[str, str]:
        """Recognisers whose members do not fit together, and why. They stop only the experiments that use them."""
        return self._unfit

    def expand(self, text: str) -> str:
        folders = {name: str(user_path(folder)) for name, folder in self.folders.items()}
        return Template(text).safe_substitute(folders)

    def unset_folders(self, corpus: str) -> list[str]:
        own = self.corpora[corpus]
        named = (
            name for text in (own.manifest or "", *own.options.values()) for name in Template(text).get_identifiers()
        )
        return [name for name in named if name in self.catalogue and name not in self.folders]

    def available(self, corpora: str) -> str:
        """Of `a|b`, the first whose folders are set, or else the last."""
        *preferred, last = corpora.split("|")
        return next((corpus for corpus in preferred if not self.unset_folders(corpus)), last)

    def variants(self, systems: Iterable[str]) -> list[str]:
        """A sweep's name stands for all of its systems."""
        expanded = (self.sweeps[name].variants if name in self.sweeps else [name] for name in systems)
        return list(dict.fromkeys(name for own in expanded for name in own))

    def members(self, system: str) -> list[str]:
        return self.variants(own.systems) if isinstance(own := self.systems.get(system), Fusion) else []

    def frames(self, recogniser: str) -> AnyFrameSettings:
        """What its states are scored on."""
        settings = self.recognisers[recogniser]
        if isinstance(settings, NeuralTraining):
            return BottleneckSettings(of=recogniser)
        return self.frames(settings.of[0]) if isinstance(settings, Derived) else settings.frames

    def made_of(self, recogniser: str) -> Sequence[str]:
        settings = self.recognisers[recogniser]
        return settings.of if isinstance(settings, Derived) else _networks(settings.frames)

    def faults(self) -> list[tuple[Location, str]]:
        """Each kind is looked for only once there are none of the kind before."""
        return list(self._unknown_names()) or list(self._circles()) or list(self._gaps())

    def _unknown_names(self) -> Faults:
        for location, names, section in self._references():
            known = [*getattr(self, section), *(self.sweeps if section == "systems" else ())]
            for name in dict.fromkeys(names):
                if name not in known:
                    yield location, f"`{name}` is not under `{section}`{suggestion(name, known)}"
                elif names.count(name) > 1:
                    yield location, f"`{name}` stands twice"

    def _circles(self) -> Faults:
        for name in self.systems:
            if name in closure(self.members(name), self.members):
                yield ("systems", name, "systems"), "a fusion cannot hold itself"
        for name in self.recognisers:
            if name in closure(self.made_of(name), self.made_of):
                yield ("recognisers", name), "a recogniser cannot be made of itself"

    def mismatches(self) -> Faults:
        for name, own in self.recognisers.items():
            if not isinstance(own, Derived):
                continue
            location, frames = ("recognisers", name, "of"), set(map(self.frames, own.of))
            if len(frames) > 1:
                yield location, "these recognisers have different `frames`"
            aligned = all(isinstance(self.recognisers[member], GmmTraining) for member in own.of)
            if isinstance(own, OnAlignments) and not aligned:
                yield location, "needs recognisers of the kind `gmm`, for their alignments"
            elif isinstance(own, NeuralTraining) and not isinstance(frames.pop(), Mfcc):
                yield location, "needs recognisers on `mfcc` frames"

    def _gaps(self) -> Faults:
        for location, network in self.bottlenecks():
            if not isinstance(self.recognisers[network], NeuralTraining):
                yield location, f"`{network}` is not of the kind `neural`"
        if "trials" in self.systems:
            yield ("systems", "trials"), "this name is taken by the recipe itself"
        for name, experiment in self.experiments.items():
            if name in _RESERVED:
                yield ("experiments", name), "this name is taken by the recipe itself"
            scored = self.variants(experiment.systems)
            for used in closure(scored, self.members):
                system = self.systems[used]
                if isinstance(system, OnRecognisers) and not (system.recognisers or experiment.recognisers):
                    yield ("experiments", name), f"needs `recognisers` for the system `{used}`"
            for baseline, others in experiment.baselines.items():
                for missing in (system for system in self.variants([baseline, *others]) if system not in scored):
                    yield ("experiments", name, "baselines", baseline), f"`{missing}` is not among its `systems`"

    def bottlenecks(self) -> Iterator[tuple[Location, str]]:
        for section in ("recognisers", "systems"):
            for name, own in getattr(self, section).items():
                if isinstance(own, OnFrames) or (section == "recognisers" and not isinstance(own, Derived)):
                    yield from (((section, name, "frames"), network) for network in _networks(own.frames))

    def _references(self) -> Iterator[tuple[Location, Sequence[str], str]]:
        for location, network in self.bottlenecks():
            yield location, [network], "recognisers"
        for name, recogniser in self.recognisers.items():
            if isinstance(recogniser, Listening) and recogniser.corpus:
                yield ("recognisers", name, "corpus"), recogniser.corpus.split("|"), "corpora"
            if isinstance(recogniser, Derived):
                yield ("recognisers", name, "of"), recogniser.of, "recognisers"
        for name, system in self.systems.items():
            if isinstance(system, OnRecognisers):
                yield ("systems", name, "recognisers"), system.recognisers, "recognisers"
            if isinstance(system, Fusion):
                yield ("systems", name, "systems"), system.systems, "systems"
        for name, experiment in self.experiments.items():
            yield ("experiments", name, "train"), "|".join(experiment.train).split("|"), "corpora"
            for test in experiment.tests:
                yield ("experiments", name, "tests"), test.split("+"), "corpora"
            yield ("experiments", name, "systems"), experiment.systems, "systems"
            yield ("experiments", name, "recognisers"), experiment.recognisers, "recognisers"


def _networks(frames: AnyFrameSettings) -> list[str]:
    return [frames.of] if isinstance(frames, BottleneckSettings) else []


def load_config(files: Sequence[Path], overrides: Mapping[str, Any] | None = None) -> Config:
    """Later files are laid over earlier ones, and `overrides` over all."""
    layers = Layers(files, overrides or {}, Config)
    sweeps = expand_sweeps(layers)
    try:
        config = Config.model_validate(layers.values)
    except ValidationError as error:
        keys = [key for record in records_within(Config) for key in record.model_fields]
        raise PhonolidError("\n".join(dict.fromkeys(layers.explain(fault, keys) for fault in error.errors()))) from None
    config.sweeps.update(sweeps)
    raise_faults(list(dict.fromkeys(layers.describe(location, problem) for location, problem in config.faults())))
    config.unfit.update({str(place[1]): layers.describe(place, problem) for place, problem in config.mismatches()})
    return config
