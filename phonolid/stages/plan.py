"""The job graph, which follows from the configuration alone."""

from collections.abc import Sequence
from pathlib import Path

from phonolid.audio.mfcc import Mfcc
from phonolid.config import Config, Experiment
from phonolid.corpus.cutting import Cutting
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
from phonolid.storage import digest
from phonolid.tokenizers.bank import BankSettings

# Where each step's outputs lie. The rules take their patterns from here.
OUTPUTS = {
    "corpus": "data/corpora/{name}",
    "segments": "data/segments/{name}",
    "features": "data/features/{name}",
    "kaldi_data": "data/kaldi/{name}",
    "recogniser": "exp/shared/recognisers/{name}",
    "folds": "exp/shared/folds/{name}",
    "overlap": "exp/shared/overlap/{name}",
    "bank": "exp/shared/banks/{name}",
    "counts": "exp/shared/counts/{name}",
    "classifier": "exp/shared/classifiers/{name}",
    "backend": "exp/{experiment}/{system}/model",
    "scores": "exp/{experiment}/{system}/scores/{corpus}",
    "results": "exp/{experiment}/results.tsv",
}


class Plan:
    """`jobs` maps each output to what makes it, and `targets` each experiment to its final outputs."""

    def __init__(self, config: Config) -> None:
        self.jobs: dict[str, Job] = {}
        self.targets = {name: ExperimentPlan(config, name, self.jobs).targets() for name in config.experiments}


class ExperimentPlan:
    def __init__(self, config: Config, name: str, jobs: dict[str, Job]) -> None:
        self.config, self.name, self.jobs = config, name, jobs
        self.experiment: Experiment = config.experiments[name]
        self.kaldi_data: dict[Path, None] = {}
        self.training_label = "+".join(self.experiment.train)[:60]

    def targets(self) -> list[str]:
        scores, models = {}, []
        for system in self.experiment.systems:
            models.append(self.model(system))
            by_corpus = {corpus: self.scores(system, corpus, models[-1]) for corpus in self.experiment.test_corpora}
            scores[system] = {
                test: tuple(by_corpus[corpus] for corpus in test.split("+")) for test in self.experiment.tests
            }
        results = self.own(Summarise(scores=scores, targets=self.experiment.targets, level=self.experiment.level))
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
        manifest = str(made / "manifest.tsv") if made else self.config.expand(corpus.manifest or "")
        cutting: Cutting | None = self.experiment.cutting if use == "train" else None
        job = MakeSegments(manifest=manifest, made_by_script=made, use=use, cutting=cutting)
        return self.shared(job, f"{name}-{use}")

    def features(self, corpus: str, use: Use, source: Mfcc) -> tuple[Path, ...]:
        segments, count = self.segments(corpus, use), self.config.corpora[corpus].shards
        shards = tuple(
            self.shared(
                MakeFeatures(segments=segments, source=source, shard=n, shards=count),
                f"{corpus}-{use}-{source.kind}-{n}",
            )
            for n in range(count)
        )
        split = "test" if use == "test" else "train"
        job = MakeKaldiData(segments=segments, features=shards, sample_rate=source.sample_rate, default_split=split)
        self.kaldi_data[self.shared(job, f"{corpus}-{use}")] = None
        return shards

    def recogniser(self, name: str) -> Path:
        settings = self.config.recognisers[name]
        features = self.features(settings.corpus, "transcribed", settings.frames)
        segments = self.segments(settings.corpus, "transcribed")
        return self.shared(TrainRecogniser(settings=settings, segments=segments, features=features), name)

    def training_segments(self) -> tuple[Path, ...]:
        return tuple(self.segments(corpus, "train") for corpus in self.experiment.train)

    def folds(self) -> Path:
        return self.shared(
            MakeFolds(segments=self.training_segments(), count=self.experiment.folds), self.training_label
        )

    def bank(self, recogniser: str, settings: BankSettings) -> Path:
        earlier = None
        if before := settings.earlier():
            counts = self.counts(recogniser, before, self.experiment.train, "train")
            earlier = Earlier(bank=self.bank(recogniser, before), counts=counts, folds=self.folds())
        job = FitBank(settings=settings, recogniser=self.recogniser(recogniser), earlier=earlier)
        return self.shared(job, _label(recogniser, settings))

    def counts(self, recogniser: str, settings: BankSettings, corpora: Sequence[str], use: Use) -> tuple[Path, ...]:
        bank, source = self.bank(recogniser, settings), self.config.recognisers[recogniser].frames
        return tuple(
            self.shared(Count(bank=bank, features=shard), f"{_label(recogniser, settings)}-{corpus}-{use}-{n}")
            for corpus in corpora
            for n, shard in enumerate(self.features(corpus, use, source))
        )

    def branches(self, name: str) -> list[Sequence[str]]:
        """The recognisers that each of a system's classifiers reads."""
        system = self.config.systems[name]
        recognisers = system.recognisers or self.experiment.recognisers
        return [recognisers] if system.svm_per == "system" else [[recogniser] for recogniser in recognisers]

    def model(self, name: str) -> Path:
        system = self.config.systems[name]
        settings, branches = system.bank, []
        for recognisers in self.branches(name):
            job = TrainClassifier(
                settings=system.classifier,
                counts=tuple(self.counts(r, settings, self.experiment.train, "train") for r in recognisers),
                folds=self.folds(),
                memorises=settings.memorises,
            )
            classifier = self.shared(job, f"{_label('+'.join(recognisers)[:60], settings)}-{self.training_label}")
            branches.append(
                BranchParts(extractors=tuple(self.bank(r, settings) for r in recognisers), classifier=classifier)
            )
        return self.own(FitBackend(settings=system.backend, branches=tuple(branches), folds=self.folds()), system=name)

    def scores(self, name: str, corpus: str, model: Path) -> Path:
        settings, branches = self.config.systems[name].bank, self.branches(name)
        segments = self.segments(corpus, "test")
        transcribed = (self.segments(self.config.recognisers[r].corpus, "transcribed") for rs in branches for r in rs)
        check = CheckOverlap(trained_on=(*self.training_segments(), *transcribed), test=segments)
        counts = tuple(
            tuple(self.counts(r, settings, [corpus], "test") for r in recognisers) for recognisers in branches
        )
        job = Score(model=model, segments=segments, counts=counts, overlap_checked=self.shared(check, corpus))
        return self.own(job, system=name, corpus=corpus)


def _label(recogniser: str, settings: BankSettings) -> str:
    return f"{recogniser}-{settings.grammars.kind}-{settings.counts.kind}{settings.count_order}"
