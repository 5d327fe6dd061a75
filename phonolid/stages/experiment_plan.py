"""The jobs of one experiment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from phonolid.backends.kinds import BackendTree
from phonolid.closure import closure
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
from phonolid.stages.trials import WriteTrials
from phonolid.systems import ClassifierSettings
from phonolid.tokenizers.bank import BankSettings


@dataclass(frozen=True)
class PlannedBranch:
    extractors: Sequence[PlannedExtractor]
    classifier: ClassifierSettings
    memorises: bool = False
    by_gender: bool = False


class ExperimentPlan(FrontEndPlan):
    def scored(self, systems: Sequence[str]) -> tuple[ScoredTests, dict[str, Path]]:
        """These systems' scores on all tests, and their models."""
        experiment, scores, models = self.experiment, {}, {}
        for system in systems:
            branches = self.branches(system)
            models[system] = model = self.model(system, branches)
            by_corpus = {corpus: self.scores(system, branches, model, corpus) for corpus in experiment.test_corpora}
            scores[system] = {test: tuple(by_corpus[corpus] for corpus in test.split("+")) for test in experiment.tests}
        targets, level, tasks = experiment.targets, experiment.level, experiment.tasks
        return ScoredTests(scores=scores, targets=targets, level=level, tasks=tasks), models

    def targets(self) -> list[str]:
        experiment, variants = self.experiment, self.config.variants
        scored, models = self.scored(variants(experiment.systems))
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
        summaries = map(self.own, (BreakDown(scored=scored), WriteTrials(scored=scored), report))
        return list(map(str, (results, *summaries, *self.kaldi_data)))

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
        job = FitBackend(system=name, backend=self.backend(name), branches=parts, folds=self.folds())
        return self.own(job, system=name)

    def scores(self, name: str, branches: Sequence[PlannedBranch], model: Path, corpus: str) -> Path:
        segments = self.segments(corpus, "test")
        training = self.training_segments()
        heard = {Path(own) for own, job in behind(self.jobs, [str(model)]).items() if isinstance(job, MakeSegments)}
        check = CheckOverlap(
            training=training,
            transcribed=tuple(sorted(heard - set(training))),
            test=segments,
            level=self.experiment.level,
            targets=(self.experiment.targets, *self.experiment.tasks.values()),
        )
        counts = tuple(tuple(self.counts(own, [corpus], "test") for own in branch.extractors) for branch in branches)
        job = Score(model=model, segments=segments, counts=counts, overlap_checked=self.shared(check, corpus))
        return self.own(job, system=name, corpus=corpus)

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


def behind(jobs: Mapping[str, Job], outputs: Iterable[str]) -> dict[str, Job]:
    """The jobs that make these, and all that those need."""
    needed = closure(outputs, lambda output: jobs[output].inputs() if output in jobs else ())
    return {output: jobs[output] for output in needed if output in jobs}
