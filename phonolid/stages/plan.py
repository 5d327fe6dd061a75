"""The job graph, which follows from the configuration alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phonolid.audio.sources import FrameSettings
from phonolid.config import Config, EmbeddingSystem, Experiment, Fusion, SupervectorSystem
from phonolid.stages.backend import BranchParts, FitBackend
from phonolid.stages.bank import Earlier, FitBank
from phonolid.stages.classifier import TrainClassifier
from phonolid.stages.corpus import MakeCorpus
from phonolid.stages.counts import Count
from phonolid.stages.features import MakeFeatures
from phonolid.stages.folds import MakeFolds
from phonolid.stages.job import Job
from phonolid.stages.kaldi_data import MakeKaldiData
from phonolid.stages.overlap import CheckOverlap
from phonolid.stages.recogniser import TrainRecogniser
from phonolid.stages.results import Summarise
from phonolid.stages.scores import Score
from phonolid.stages.segments import MakeSegments, Use
from phonolid.stages.source import PrepareSource
from phonolid.stages.ubm import FitUbm
from phonolid.storage import digest
from phonolid.systems import ClassifierSettings
from phonolid.tokenizers.bank import BankSettings

# Where each step's outputs lie. The rules take their patterns from here.
OUTPUTS = {
    "corpus": "data/corpora/{name}",
    "segments": "data/segments/{name}",
    "features": "data/features/{name}",
    "kaldi_data": "data/kaldi/{name}",
    "source": "exp/shared/sources/{name}",
    "recogniser": "exp/shared/recognisers/{name}",
    "folds": "exp/shared/folds/{name}",
    "overlap": "exp/shared/overlap/{name}",
    "bank": "exp/shared/banks/{name}",
    "ubm": "exp/shared/ubms/{name}",
    "counts": "exp/shared/counts/{name}",
    "classifier": "exp/shared/classifiers/{name}",
    "backend": "exp/{experiment}/{system}/model",
    "scores": "exp/{experiment}/{system}/scores/{corpus}",
    "results": "exp/{experiment}/results.tsv",
}


@dataclass(frozen=True)
class PlannedExtractor:
    """Pooling has no folder. `corpus` is what its recogniser learned from, if not the training speech."""

    label: str
    frames: FrameSettings
    folder: Path | None = None
    corpus: str | None = None


@dataclass(frozen=True)
class PlannedBranch:
    extractors: Sequence[PlannedExtractor]
    classifier: ClassifierSettings
    memorises: bool = False


class Plan:
    """`jobs` maps each output to what makes it, and `targets` each experiment to its final outputs."""

    def __init__(self, config: Config) -> None:
        self.jobs: dict[str, Job] = {}
        self.targets = {name: ExperimentPlan(config, name, self.jobs).targets() for name in config.experiments}


class ExperimentPlan:
    """Each method adds a job and all that it needs, and returns its output."""

    def __init__(self, config: Config, name: str, jobs: dict[str, Job]) -> None:
        self.config, self.name, self.jobs = config, name, jobs
        self.experiment: Experiment = config.experiments[name]
        self.kaldi_data: dict[Path, None] = {}
        self.training_label = "+".join(self.experiment.train)[:60]

    def targets(self) -> list[str]:
        experiment, scores, models = self.experiment, {}, []
        for system in experiment.systems:
            models.append(self.model(system))
            by_corpus = {corpus: self.scores(system, corpus, models[-1]) for corpus in experiment.test_corpora}
            scores[system] = {test: tuple(by_corpus[corpus] for corpus in test.split("+")) for test in experiment.tests}
        results = self.own(Summarise(scores=scores, targets=experiment.targets, level=experiment.level))
        return [str(path) for path in (results, *models, *self.kaldi_data)]

    def own(self, job: Job, **wildcards: str) -> Path:
        output = OUTPUTS[job.step].format(experiment=self.name, **wildcards)
        self.jobs[output] = job
        return Path(output)

    def shared(self, job: Job, label: str) -> Path:
        """Equal jobs get one name, whichever experiment or system asks."""
        return self.own(job, name=f"{label}-{digest(job.model_dump_json())}")

    def segments(self, name: str, use: Use) -> Path:
        corpus, made = self.config.corpora[name], None
        if corpus.script:
            options = {key: self.config.expand(value) for key, value in corpus.options.items()}
            made = self.own(MakeCorpus(script=corpus.script, options=options), name=name)
        data = str(made / "manifest.tsv") if made else self.config.expand(corpus.manifest or "")
        cutting = self.experiment.cutting if use == "train" else None
        job = MakeSegments(data=data, made_by_script=made, channel=corpus.channel, use=use, cutting=cutting)
        return self.shared(job, f"{name}-{use}")

    def source(self, frames: FrameSettings) -> Path:
        return self.shared(PrepareSource(settings=frames), frames.kind)

    def features(self, corpus: str, use: Use, frames: FrameSettings) -> tuple[Path, ...]:
        segments, count = self.segments(corpus, use), self.config.corpora[corpus].shards
        jobs = (
            MakeFeatures(segments=segments, source=self.source(frames), shard=n, shards=count) for n in range(count)
        )
        shards = tuple(self.shared(job, f"{corpus}-{use}-{frames.kind}-{job.shard}") for job in jobs)
        split = "test" if use == "test" else "train"
        listing = MakeKaldiData(segments=segments, features=shards, sample_rate=frames.sample_rate, default_split=split)
        self.kaldi_data[self.shared(listing, f"{corpus}-{use}-{frames.kind}")] = None
        return shards

    def recogniser(self, name: str) -> Path:
        settings = self.config.recognisers[name]
        use: Use = "transcribed" if settings.corpus else "train"
        corpora = [settings.corpus] if settings.corpus else self.experiment.train
        segments = tuple(self.segments(corpus, use) for corpus in corpora)
        features = tuple(shard for corpus in corpora for shard in self.features(corpus, use, settings.frames))
        return self.shared(TrainRecogniser(name=name, settings=settings, segments=segments, features=features), name)

    def training_segments(self) -> tuple[Path, ...]:
        return tuple(self.segments(corpus, "train") for corpus in self.experiment.train)

    def folds(self) -> Path:
        return self.shared(
            MakeFolds(segments=self.training_segments(), count=self.experiment.folds), self.training_label
        )

    def bank(self, name: str, settings: BankSettings) -> PlannedExtractor:
        earlier = None
        if before := settings.earlier():
            judge = self.bank(name, before)
            assert judge.folder
            earlier = Earlier(
                bank=judge.folder, counts=self.counts(judge, self.experiment.train, "train"), folds=self.folds()
            )
        label = f"{name}-{settings.grammars.kind}-{settings.counts.kind}{settings.count_order}"
        bank = self.shared(FitBank(settings=settings, recogniser=self.recogniser(name), earlier=earlier), label)
        return PlannedExtractor(label, self.config.recognisers[name].frames, bank, self.config.recognisers[name].corpus)

    def ubm(self, system: SupervectorSystem) -> PlannedExtractor:
        shards = (shard for corpus in self.experiment.train for shard in self.features(corpus, "train", system.frames))
        job = FitUbm(settings=system.ubm, segments=self.training_segments(), features=tuple(shards))
        return PlannedExtractor("supervector", system.frames, self.shared(job, self.training_label))

    def counts(self, extractor: PlannedExtractor, corpora: Sequence[str], use: Use) -> tuple[Path, ...]:
        return tuple(
            self.shared(Count(extractor=extractor.folder, features=shard), f"{extractor.label}-{corpus}-{use}-{n}")
            for corpus in corpora
            for n, shard in enumerate(self.features(corpus, use, extractor.frames))
        )

    def branches(self, name: str) -> list[PlannedBranch]:
        system = self.config.systems[name]
        if isinstance(system, Fusion):
            return [branch for member in system.systems for branch in self.branches(member)]
        if isinstance(system, EmbeddingSystem):
            return [PlannedBranch([PlannedExtractor("embedding", system.frames)], system.classifier)]
        if isinstance(system, SupervectorSystem):
            return [PlannedBranch([self.ubm(system)], system.classifier)]
        banks = [self.bank(recogniser, system.bank) for recogniser in system.recognisers or self.experiment.recognisers]
        groups = [banks] if system.svm_per == "system" else [[bank] for bank in banks]
        return [PlannedBranch(group, system.classifier, system.memorises) for group in groups]

    def classifier(self, branch: PlannedBranch) -> BranchParts:
        counts = tuple(self.counts(extractor, self.experiment.train, "train") for extractor in branch.extractors)
        job = TrainClassifier(settings=branch.classifier, counts=counts, folds=self.folds(), memorises=branch.memorises)
        label = "+".join(extractor.label for extractor in branch.extractors)[:100]
        return BranchParts(
            sources=tuple(self.source(extractor.frames) for extractor in branch.extractors),
            extractors=tuple(extractor.folder for extractor in branch.extractors),
            classifier=self.shared(job, f"{label}-{self.training_label}"),
        )

    def model(self, name: str) -> Path:
        branches = tuple(map(self.classifier, self.branches(name)))
        return self.own(
            FitBackend(settings=self.config.systems[name].backend, branches=branches, folds=self.folds()), system=name
        )

    def scores(self, name: str, corpus: str, model: Path) -> Path:
        segments, branches = self.segments(corpus, "test"), [branch.extractors for branch in self.branches(name)]
        transcribed = (self.segments(e.corpus, "transcribed") for branch in branches for e in branch if e.corpus)
        check = CheckOverlap(trained_on=(*self.training_segments(), *transcribed), test=segments)
        counts = tuple(tuple(self.counts(extractor, [corpus], "test") for extractor in branch) for branch in branches)
        job = Score(model=model, segments=segments, counts=counts, overlap_checked=self.shared(check, corpus))
        return self.own(job, system=name, corpus=corpus)
