"""The schema of `config.yaml`."""

from collections.abc import Iterable
from string import Template
from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PrivateAttr, StringConstraints, model_validator

from phonolid.config.kinds import AnySystemSettings
from phonolid.config.sweeps import Sweep
from phonolid.core.records import Names, Record
from phonolid.core.text import user_path
from phonolid.corpus.cutting import Cuts, Cutting
from phonolid.features.bottleneck import BottleneckSettings
from phonolid.features.protocol import FrameChoice
from phonolid.inference.levels import Level
from phonolid.phonotactics.recognisers.kinds import AnyRecogniserSettings

# Names become folders and Snakemake targets.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,59}$")]


class Corpus(Record):
    """An entry under `corpora:`: labelled recordings, listed by a manifest or by a script."""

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
    """An entry under `experiments:`: the systems to train, the corpora to train them on, and their tests."""

    train: Names = Field(
        min_length=1, description="Corpora whose `train` and `dev` rows are used. `a|b` is `a` if its folders are set."
    )
    tests: Names = Field(default=(), description="Corpora whose `test` rows are scored. `a+b` joins two in one test.")
    systems: Names = Field(min_length=1, description="The systems to train and score.")
    recognisers: Names = Field(default=(), description="For the systems that name none.")
    targets: Names = Field(default=(), description="Default: all that are trained on.")
    tasks: dict[Name, Names] = Field(default={}, description="Further closed-set tasks, each with its targets.")
    level: Level | None = Field(default=None, description="Default: `dialect` if all labels share one language.")
    folds: Annotated[int, Field(ge=2, le=100)] | Literal["corpora"] = Field(
        default=5, description="Of the cross-validation that back ends are fitted on. `corpora` holds out each in turn."
    )
    untrained: Names = Field(
        default=(), description="With `folds: corpora`, more of Whisper's languages, which need no training rows."
    )
    speaker_prior: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description="Labels are ISO 639 codes, with priors of their numbers of speakers to this power. Default: equal.",
    )
    cutting: Cutting = Cutting()
    test_cuts: Cuts = Field(
        default=(), description="Each test row is also scored on at most so many seconds of speech."
    )
    baselines: dict[Name, Names] = Field(default={}, description="A system, and those that are tested against it.")

    @model_validator(mode="after")
    def _has_corpora_to_hold_out(self) -> Self:
        if self.folds == "corpora" and len(self.train) < 2:
            raise ValueError("`folds: corpora` needs two or more corpora under `train`")
        if self.untrained and self.folds != "corpora":
            raise ValueError("`untrained` needs `folds: corpora`")
        return self

    @property
    def test_corpora(self) -> list[str]:
        """The corpora of all its tests, each once."""
        return list(dict.fromkeys(corpus for test in self.tests for corpus in test.split("+")))


class AnswerOptions(Record):
    """The options of `phonolid identify` that an archive takes."""

    languages: Names = Field(default=(), description="The answer is among these. With `other`, the rest are unknown.")
    priors: dict[str, float] = Field(default={}, description="The other languages share what is left.")
    min_confidence: float = Field(default=0, ge=0, le=1, description="Below this, the status is `unknown`.")
    max_seconds: float | None = Field(default=None, ge=1, description="Answer from so much speech. Default: all.")
    level: Level | None = Field(default=None, description="Default: `dialect` if the model has one language.")
    channel: NonNegativeInt | None = Field(default=None, description="Default: each that has speech of its own.")
    timeline: bool = Field(default=False, description="Also give each language's share of the speech.")


class Archive(AnswerOptions):
    """An entry under `archives:`: recordings to identify, whose table is `exp/archives/NAME.tsv`."""

    audio: Names = Field(min_length=1, description="Manifests, folders or files.")
    model: str = Field(default="ready", description="A model's folder, or a ready model's name.")
    shards: int = Field(default=32, ge=1, le=10_000, description="Jobs that share the recordings.")


class Config(Record):
    """The whole configuration."""

    folders: dict[Name, str] = Field(default={}, description="Where corpora lie on this machine.")
    catalogue: dict[Name, str] = Field(default={}, description="What each folder holds, to be said if it is not set.")
    corpora: dict[Name, Corpus] = {}
    recognisers: dict[Name, AnyRecogniserSettings] = {}
    systems: dict[Name, AnySystemSettings] = {}
    experiments: dict[Name, Experiment] = {}
    archives: dict[Name, Archive] = {}
    _sweeps: dict[str, Sweep] = PrivateAttr({})
    _unfit: dict[str, str] = PrivateAttr({})

    @property
    def sweeps(self) -> dict[str, Sweep]:
        """The sweeps by name. `systems` holds their variants in their place."""
        return self._sweeps

    @property
    def unfit(self) -> dict[str, str]:
        """Recognisers whose members do not fit together, and why. They stop only the experiments that use them."""
        return self._unfit

    def expand(self, text: str) -> str:
        """The text with each `$name` from `folders` filled in."""
        folders = {name: str(user_path(folder)) for name, folder in self.folders.items()}
        return Template(text).safe_substitute(folders)

    def unset_folders(self, corpus: str) -> list[str]:
        """The folders of the catalogue that a corpus names, and that the user has not set."""
        settings = self.corpora[corpus]
        texts = [settings.manifest or "", *settings.options.values()]
        named = [name for text in texts for name in Template(text).get_identifiers()]
        return [name for name in named if name in self.catalogue and name not in self.folders]

    def available(self, corpora: str) -> str:
        """The corpus that `a|b` stands for: the first whose folders are set, or else the last."""
        *preferred, last = corpora.split("|")
        return next((corpus for corpus in preferred if not self.unset_folders(corpus)), last)

    def variants(self, systems: Iterable[str]) -> list[str]:
        """These systems, each once, with a sweep's variants in the place of its name."""
        expanded = (self.sweeps[name].variants if name in self.sweeps else [name] for name in systems)
        return list(dict.fromkeys(name for names in expanded for name in names))

    def members(self, system: str) -> list[str]:
        """The systems that a system fuses."""
        return self.variants(self.systems[system].needs().systems)

    def frames(self, recogniser: str) -> FrameChoice:
        """The frames that a recogniser's states are scored on."""
        if self.recognisers[recogniser].trains_frame_source:
            return BottleneckSettings(of=recogniser)
        return self.training_frames(recogniser)

    def training_frames(self, recogniser: str) -> FrameChoice:
        """The frames that a recogniser learns from: its own, or else those of its members."""
        needs = self.recognisers[recogniser].needs()
        return needs.frames or self.frames(needs.members[0])

    def made_of(self, recogniser: str) -> list[str]:
        """The recognisers that must be made before this one."""
        needs = self.recognisers[recogniser].needs()
        return [*needs.members, *trainers(needs.frames)]


def trainers(frames: FrameChoice | None) -> list[str]:
    """The recogniser that trains the source of these frames, if there is one."""
    return [frames.trained_by] if frames and frames.trained_by else []
