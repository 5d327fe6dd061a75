"""The jobs of one experiment."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from phonolid.backends.training import BackendTree
from phonolid.classifiers.protocol import ClassifierSettings
from phonolid.config.schema import trainers
from phonolid.core.closure import closure
from phonolid.workflow.front_end_plan import ExtractorInput, FrontEndPlan, PlannedExtractor
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.backend import BranchFiles, FitBackend
from phonolid.workflow.jobs.classifier import TrainClassifier
from phonolid.workflow.jobs.comparisons import Compare
from phonolid.workflow.jobs.genders import FindGenders
from phonolid.workflow.jobs.languages import BreakDown
from phonolid.workflow.jobs.overlap import CheckOverlap
from phonolid.workflow.jobs.report import WriteReport
from phonolid.workflow.jobs.results import ScoredTests, Summarise
from phonolid.workflow.jobs.scores import Score
from phonolid.workflow.jobs.trials import WriteTrials


@dataclass(frozen=True)
class PlannedBranch:
    extractors: Sequence[PlannedExtractor]
    classifier: ClassifierSettings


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
        results, comparisons = self.add(Summarise(scored=scored)), self.add(Compare(scored=scored, pairs=tuple(pairs)))
        report = WriteReport(
            experiment=self.name,
            scored=scored,
            models=models,
            results=results,
            comparisons=comparisons,
            sweeps={name: self.config.sweeps[name] for name in experiment.systems if name in self.config.sweeps},
            configuration=self.configuration(),
        )
        summaries = map(self.add, (BreakDown(scored=scored), WriteTrials(scored=scored), report))
        return list(map(str, (results, *summaries, *self.kaldi_data)))

    def branches(self, name: str) -> list[PlannedBranch]:
        """A system's classifiers, each with the extractors that it reads."""
        needs = self.config.systems[name].needs()
        if not (needs.extractor and needs.classifier):
            return [branch for member in self.config.members(name) for branch in self.branches(member)]
        if needs.frames:
            inputs = [ExtractorInput(needs.frames.kind, needs.frames)]
        else:
            inputs = self.recognisers(needs.recognisers or self.experiment.recognisers)
        extractors = [self.extractor(needs.extractor, source) for source in inputs]
        groups = [extractors] if needs.one_classifier else [[extractor] for extractor in extractors]
        return [PlannedBranch(group, needs.classifier) for group in groups]

    def classifier(self, branch: PlannedBranch) -> BranchFiles:
        genders = FindGenders(segments=self.training_segments())
        job = TrainClassifier(
            settings=branch.classifier,
            counts=tuple(self.counts(extractor, self.experiment.train, "train") for extractor in branch.extractors),
            folds=self.folds(),
            memorises=any(extractor.memorises for extractor in branch.extractors),
            genders=self.shared(genders, self.training_label) if branch.classifier.needs_genders else None,
        )
        label = "+".join(extractor.label for extractor in branch.extractors)[:100]
        return BranchFiles(
            sources=tuple(self.source(extractor.frames) for extractor in branch.extractors),
            extractors=tuple(extractor.folder for extractor in branch.extractors),
            classifier=self.shared(job, f"{label}-{self.training_label}"),
        )

    def backend(self, name: str) -> BackendTree:
        system = self.config.systems[name]
        members = self.config.members(name) if system.needs().member_backends else []
        return BackendTree(
            settings=system.backend, classifiers=len(self.branches(name)), members=tuple(map(self.backend, members))
        )

    def model(self, name: str, branches: Sequence[PlannedBranch]) -> Path:
        parts = tuple(map(self.classifier, branches))
        job = FitBackend(system=name, backend=self.backend(name), branches=parts, folds=self.folds())
        return self.add(job, system=name)

    def scores(self, name: str, branches: Sequence[PlannedBranch], model: Path, corpus: str) -> Path:
        segments = self.segments(corpus, "test")
        training = self.training_segments()
        heard = {Path(own) for own, job in ancestors(self.jobs, [str(model)]).items() if job.step == "segments"}
        check = CheckOverlap(
            training=training,
            transcribed=tuple(sorted(heard - set(training))),
            test=segments,
            level=self.experiment.level,
            targets=(self.experiment.targets, *self.experiment.tasks.values()),
        )
        counts = tuple(tuple(self.counts(own, [corpus], "test") for own in branch.extractors) for branch in branches)
        job = Score(model=model, segments=segments, counts=counts, overlap_checked=self.shared(check, corpus))
        return self.add(job, system=name, corpus=corpus)

    def configuration(self) -> str:
        """All of the configuration that this experiment uses, with a system for each step of a sweep."""
        config, experiment = self.config, self.experiment
        systems = closure(config.variants(experiment.systems), config.members)
        named = list(experiment.recognisers)
        for name in systems:
            needs = config.systems[name].needs()
            named += [*needs.recognisers, *trainers(needs.frames)]
        recognisers = closure(named, config.made_of)
        corpora = [*experiment.train, *experiment.test_corpora]
        for name in recognisers:
            corpora += self.training_speech(name)[0]
        used = {"corpora": corpora, "recognisers": recognisers, "systems": systems, "experiments": [self.name]}
        values = config.model_dump(
            mode="json", exclude_unset=True, include={"folders": True} | {k: set(v) for k, v in used.items()}
        )
        return yaml.safe_dump(values, allow_unicode=True, sort_keys=False, default_flow_style=None, width=120)


def ancestors(jobs: Mapping[str, Job], outputs: Iterable[str]) -> dict[str, Job]:
    """The jobs that make these, and all that those need."""
    needed = closure(outputs, lambda output: jobs[output].inputs() if output in jobs else ())
    return {output: jobs[output] for output in needed if output in jobs}
