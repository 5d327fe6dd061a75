"""The job graph, which follows from the configuration alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from phonolid.backends.kinds import BackendTree
from phonolid.config import Config, closure
from phonolid.config_systems import AcousticSystem, DurationSystem, FrameSystem, Fusion, OnRecognisers, VsmSystem
from phonolid.stages.backend import BranchParts, FitBackend
from phonolid.stages.classifier import TrainClassifier
from phonolid.stages.comparisons import Compare
from phonolid.stages.front_end_plan import FrontEndPlan, PlannedExtractor
from phonolid.stages.genders import FindGenders
from phonolid.stages.job import Job
from phonolid.stages.languages import BreakDown
from phonolid.stages.overlap import CheckOverlap
from phonolid.stages.report import WriteReport
from phonolid.stages.results import ScoredTests, Summarise
from phonolid.stages.scores import Score
from phonolid.stages.segments import MakeSegments
from phonolid.systems import ClassifierSettings
from phonolid.tokenizers.bank import BankSettings


@dataclass(frozen=True)
class PlannedBranch:
    extractors: Sequence[PlannedExtractor]
    classifier: ClassifierSettings
    memorises: bool = False
    by_gender: bool = False


class Plan:
    """`jobs` maps each output to what makes it, and `targets` each experiment to its final outputs."""

    def __init__(self, config: Config) -> None:
        self.jobs: dict[str, Job] = {}
        self.targets = {name: ExperimentPlan(config, name, self.jobs).targets() for name in config.experiments}


class ExperimentPlan(FrontEndPlan):
    def targets(self) -> list[str]:
        experiment, variants, scores, models = self.experiment, self.config.variants, {}, {}
        for system in variants(experiment.systems):
            branches = self.branches(system)
            models[system] = self.model(system, branches)
            by_corpus = {
                corpus: self.scores(system, branches, models[system], corpus) for corpus in experiment.test_corpora
            }
            scores[system] = {test: tuple(by_corpus[corpus] for corpus in test.split("+")) for test in experiment.tests}
        scored = ScoredTests(scores=scores, targets=experiment.targets, level=experiment.level)
        pairs = [
            (system, baseline)
            for name, others in experiment.baselines.items()
            for baseline in variants([name])
            for system in variants(others)
        ]
        results, comparisons = self.own(Summarise(scored=scored)), self.own(Compare(scored=scored, pairs=tuple(pairs)))
        report = WriteReport(
            experiment=self.name,
            scored=scored,
            models=models,
            results=results,
            comparisons=comparisons,
            sweeps={name: self.config.sweeps[name] for name in experiment.systems if name in self.config.sweeps},
            configuration=self.configuration(),
        )
        return list(map(str, (results, self.own(BreakDown(scored=scored)), self.own(report), *self.kaldi_data)))

    def branches(self, name: str) -> list[PlannedBranch]:
        system = self.config.systems[name]
        if isinstance(system, Fusion):
            return [branch for member in self.config.members(name) for branch in self.branches(member)]
        if isinstance(system, FrameSystem):
            pooling, background = PlannedExtractor("embedding", system.frames), system.background
            extractor = self.background(background, system.frames) if background else pooling
            by_gender = isinstance(system, AcousticSystem) and system.by_gender
            return [PlannedBranch([extractor], system.classifier, by_gender=by_gender)]
        recognisers = self.recognisers(system.recognisers or self.experiment.recognisers)
        if isinstance(system, DurationSystem):
            extractors = (self.background(system.background, own.frames, own.file) for own in recognisers)
            return [PlannedBranch([extractor], system.classifier) for extractor in extractors]
        banks = [self.bank(recogniser, system.part(BankSettings)) for recogniser in recognisers]
        together = isinstance(system, VsmSystem) and system.svm_per == "system"
        groups = [banks] if together else [[bank] for bank in banks]
        return [PlannedBranch(group, system.classifier, system.memorises) for group in groups]

    def classifier(self, branch: PlannedBranch) -> BranchParts:
        genders = FindGenders(segments=self.training_segments())
        job = TrainClassifier(
            settings=branch.classifier,
            counts=tuple(self.counts(extractor, self.experiment.train, "train") for extractor in branch.extractors),
            folds=self.folds(),
            memorises=branch.memorises,
            genders=self.shared(genders, self.training_label) if branch.by_gender else None,
        )
        label = "+".join(extractor.label for extractor in branch.extractors)[:100]
        return BranchParts(
            sources=tuple(self.source(extractor.frames) for extractor in branch.extractors),
            extractors=tuple(extractor.folder for extractor in branch.extractors),
            classifier=self.shared(job, f"{label}-{self.training_label}"),
        )

    def backend(self, name: str) -> BackendTree:
        system = self.config.systems[name]
        members = self.config.members(name) if isinstance(system, Fusion) and system.fuses == "backends" else []
        return BackendTree(
            settings=system.backend, classifiers=len(self.branches(name)), members=tuple(map(self.backend, members))
        )

    def model(self, name: str, branches: Sequence[PlannedBranch]) -> Path:
        parts = tuple(map(self.classifier, branches))
        return self.own(FitBackend(backend=self.backend(name), branches=parts, folds=self.folds()), system=name)

    def scores(self, name: str, branches: Sequence[PlannedBranch], model: Path, corpus: str) -> Path:
        segments = self.segments(corpus, "test")
        trained_on = sorted(own for own, job in self.behind([model]).items() if isinstance(job, MakeSegments))
        check = CheckOverlap(trained_on=tuple(map(Path, trained_on)), test=segments)
        counts = tuple(tuple(self.counts(own, [corpus], "test") for own in branch.extractors) for branch in branches)
        job = Score(model=model, segments=segments, counts=counts, overlap_checked=self.shared(check, corpus))
        return self.own(job, system=name, corpus=corpus)

    def behind(self, outputs: Sequence[Path]) -> dict[str, Job]:
        """The jobs that make these, and all that those need."""
        needed = closure(map(str, outputs), lambda output: self.jobs[output].inputs() if output in self.jobs else ())
        return {output: self.jobs[output] for output in needed if output in self.jobs}

    def configuration(self) -> str:
        """All of the configuration that this experiment uses, with a system for each step of a sweep."""
        config, experiment = self.config, self.experiment
        systems = closure(config.variants(experiment.systems), config.members)
        named = [*experiment.recognisers, *(own for (_, name, _), own in config.bottlenecks() if name in systems)]
        named += (
            own for name in systems if isinstance(s := config.systems[name], OnRecognisers) for own in s.recognisers
        )
        recognisers = closure(named, config.made_of)
        corpora = [
            *experiment.train,
            *experiment.test_corpora,
            *(c for name in recognisers for c in self.heard_by(name)[0]),
        ]
        used = {"corpora": corpora, "recognisers": recognisers, "systems": systems, "experiments": [self.name]}
        values = config.model_dump(
            mode="json", exclude_unset=True, include={"folders": True} | {k: set(v) for k, v in used.items()}
        )
        return yaml.safe_dump(values, allow_unicode=True, sort_keys=False, default_flow_style=None, width=120)
