"""The jobs from corpora to stored statistics."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phonolid.audio.bottleneck import BottleneckSettings
from phonolid.audio.external import ExternalSettings
from phonolid.audio.sources import AnyFrameSettings
from phonolid.config import Config, Experiment
from phonolid.errors import PhonolidError
from phonolid.outputs import OUTPUTS
from phonolid.recognisers.kinds import Derived, Listening
from phonolid.recognisers.neural import NeuralTraining
from phonolid.stages.bank import Earlier, FitBank
from phonolid.stages.corpus import MakeCorpus
from phonolid.stages.counts import Count
from phonolid.stages.features import MakeFeatures
from phonolid.stages.folds import MakeFolds
from phonolid.stages.job import Job
from phonolid.stages.kaldi_data import MakeKaldiData
from phonolid.stages.recogniser import MemberFiles, RecogniserFile, TrainRecogniser
from phonolid.stages.segments import MakeSegments, Use
from phonolid.stages.source import PrepareSource
from phonolid.stages.ubm import BackgroundSettings, FitUbm
from phonolid.storage import digest
from phonolid.tokenizers.bank import BankSettings
from phonolid.vectors.weighting import Weighting


@dataclass(frozen=True)
class PlannedExtractor:
    """Pooling has no folder."""

    label: str
    frames: AnyFrameSettings
    folder: Path | None = None


@dataclass(frozen=True)
class PlannedRecogniser:
    label: str
    frames: AnyFrameSettings
    file: RecogniserFile


class FrontEndPlan:
    """Each method adds a job and all that it needs, and returns its output."""

    def __init__(self, config: Config, name: str, jobs: dict[str, Job]) -> None:
        self.config, self.name, self.jobs = config, name, jobs
        train = tuple(map(config.available, config.experiments[name].train))
        self.experiment: Experiment = config.experiments[name].model_copy(update={"train": train})
        self.corpora: dict[str, None] = {}
        self.kaldi_data: dict[Path, None] = {}
        self.training_label = "+".join(self.experiment.train)[:60]
        self._features: dict[tuple[str, Use, AnyFrameSettings], tuple[Path, ...]] = {}

    def own(self, job: Job, **wildcards: str) -> Path:
        output = OUTPUTS[job.step].format(experiment=self.name, **wildcards)
        self.jobs[output] = job
        return Path(output)

    def shared(self, job: Job, label: str) -> Path:
        """Equal jobs get one name, whichever experiment or system asks."""
        return self.own(job, name=f"{label}-{digest(job.model_dump_json())}")

    def segments(self, name: str, use: Use) -> Path:
        corpus, made = self.config.corpora[name], None
        self.corpora[name] = None
        if corpus.manifest and corpus.allow_commands:
            corpus = corpus.model_copy(update={"script": "kaldi_commands", "options": {"folder": corpus.manifest}})
        if corpus.script:
            options = {key: self.config.expand(value) for key, value in corpus.options.items()}
            importer = MakeCorpus(script=corpus.script, options=options)
            made = self.own(importer, name=name)
            importer.refuse_to_overwrite(made)
        job = MakeSegments(
            data=str(made / "manifest.tsv") if made else self.config.expand(corpus.manifest or ""),
            made_by_script=made,
            channel=corpus.channel,
            collection=corpus.collection,
            languages=corpus.languages,
            use=use,
            cutting=self.experiment.cutting if use == "train" else None,
            test_cuts=self.experiment.test_cuts if use == "test" else (),
        )
        return self.shared(job, f"{name}-{use}")

    def training_segments(self) -> tuple[Path, ...]:
        return tuple(self.segments(corpus, "train") for corpus in self.experiment.train)

    def folds(self) -> Path:
        job = MakeFolds(segments=self.training_segments(), count=self.experiment.folds)
        return self.shared(job, self.training_label)

    def source(self, frames: AnyFrameSettings) -> Path:
        if isinstance(frames, BottleneckSettings):
            return self.recogniser(frames.of)
        if isinstance(frames, ExternalSettings):
            frames = frames.expanded(self.config.expand)
        return self.shared(PrepareSource(settings=frames), frames.kind)

    def features(self, corpora: Sequence[str], use: Use, frames: AnyFrameSettings) -> tuple[Path, ...]:
        for corpus in corpora:
            if (corpus, use, frames) not in self._features:
                self._features[corpus, use, frames] = self._shards(corpus, use, frames)
        return tuple(shard for corpus in corpora for shard in self._features[corpus, use, frames])

    def recogniser(self, name: str) -> Path:
        if name in self.config.unfit:
            raise PhonolidError(self.config.unfit[name])
        settings = self.config.recognisers[name]
        # What a derived recogniser learns from are its members' frames.
        frames = self.config.frames(settings.of[0] if isinstance(settings, Derived) else name)
        corpora, use = self.heard_by(name)
        members = (
            MemberFiles(recogniser=self.recogniser(member), features=self.features(*self.heard_by(member), frames))
            for member in (settings.of if isinstance(settings, Derived) else ())
        )
        job = TrainRecogniser(
            name=name,
            settings=settings,
            source=self.source(frames),
            segments=tuple(self.segments(corpus, use) for corpus in corpora),
            features=self.features(corpora, use, frames),
            members=tuple(members),
        )
        return self.shared(job, name)

    def recognisers(self, names: Sequence[str]) -> list[PlannedRecogniser]:
        """A neural one stands for each of its output layers."""
        found = []
        for name in names:
            settings, folder = self.config.recognisers[name], self.recogniser(name)
            for output in settings.of if isinstance(settings, NeuralTraining) else [None]:
                label, file = f"{name}-{output}" if output else name, RecogniserFile(folder=folder, member=output)
                found.append(PlannedRecogniser(label, self.config.frames(name), file))
        return found

    def bank(self, recogniser: PlannedRecogniser, settings: BankSettings) -> PlannedExtractor:
        earlier = None
        if before := settings.earlier():
            judge = self.bank(recogniser, before)
            assert judge.folder
            counts = self.counts(judge, self.experiment.train, "train")
            earlier = Earlier(bank=judge.folder, counts=counts, folds=self.folds())
        else:
            # Nothing is ranked, so systems that differ only in that share this bank.
            settings = settings.model_copy(update={"ranked_on": Weighting()})
        label = f"{recogniser.label}-{settings.grammars.kind}-{settings.counts.kind}{settings.count_order}"
        job = FitBank(settings=settings, recogniser=recogniser.file, earlier=earlier)
        return PlannedExtractor(label, recogniser.frames, self.shared(job, label))

    def background(
        self, settings: BackgroundSettings, frames: AnyFrameSettings, recogniser: RecogniserFile | None = None
    ) -> PlannedExtractor:
        features, label = self.features(self.experiment.train, "train", frames), f"{frames.kind}-{settings.kind}"
        job = FitUbm(settings=settings, recogniser=recogniser, segments=self.training_segments(), features=features)
        return PlannedExtractor(label, frames, self.shared(job, f"{label}-{self.training_label}"))

    def counts(self, extractor: PlannedExtractor, corpora: Sequence[str], use: Use) -> tuple[Path, ...]:
        return tuple(
            self.shared(Count(extractor=extractor.folder, features=shard), f"{extractor.label}-{corpus}-{use}-{n}")
            for corpus in corpora
            for n, shard in enumerate(self.features([corpus], use, extractor.frames))
        )

    def heard_by(self, recogniser: str) -> tuple[Sequence[str], Use]:
        settings = self.config.recognisers[recogniser]
        if not isinstance(settings, Listening):
            return (), "train"
        return (
            ([self.config.available(settings.corpus)], "transcribed")
            if settings.corpus
            else (self.experiment.train, "train")
        )

    def _shards(self, corpus: str, use: Use, frames: AnyFrameSettings) -> tuple[Path, ...]:
        segments, source, count = self.segments(corpus, use), self.source(frames), self.config.corpora[corpus].shards
        jobs = (MakeFeatures(segments=segments, source=source, shard=n, shards=count) for n in range(count))
        label, split = f"{corpus}-{use}-{frames.kind}", "test" if use == "test" else "train"
        shards = tuple(self.shared(job, f"{label}-{job.shard}") for job in jobs)
        listing = MakeKaldiData(segments=segments, features=shards, sample_rate=self._rate(frames), default_split=split)
        self.kaldi_data[self.shared(listing, label)] = None
        return shards

    def _rate(self, frames: AnyFrameSettings) -> int:
        if isinstance(frames, BottleneckSettings):
            return self._rate(self.config.frames(self.config.made_of(frames.of)[0]))
        return frames.sample_rate
