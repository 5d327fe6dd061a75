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
from phonolid.workflow.jobs.backend import BranchFiles, FitBackend, ShortcutSettings
from phonolid.workflow.jobs.classifier import TrainClassifier
from phonolid.workflow.jobs.comparisons import Compare
from phonolid.workflow.jobs.genders import FindGenders
from phonolid.workflow.jobs.languages import TabulateLanguages
from phonolid.workflow.jobs.overlap import CheckOverlap
from phonolid.workflow.jobs.parts import LinkParts
from phonolid.workflow.jobs.report import Findings, WriteReport
from phonolid.workflow.jobs.results import ScoredTests, TabulateResults
from phonolid.workflow.jobs.scores import Score
from phonolid.workflow.jobs.segments import Use
from phonolid.workflow.jobs.trials import WriteTrials
from phonolid.workflow.jobs.typeset import Typeset
from phonolid.workflow.system_parts import TRAINING, BranchParts, SystemParts

# Labels go into the names of folders, whose length is limited.
_LONGEST_BRANCH_LABEL = 100


@dataclass(frozen=True)
class PlannedBranch:
    """A classifier's settings, and the extractors that it reads."""

    extractors: Sequence[PlannedExtractor]
    classifier: ClassifierSettings


class ExperimentPlan(FrontEndPlan):
    """Adds an experiment's jobs from stored statistics on: classifiers, back ends, scores and summaries."""

    def scored(self, systems: Sequence[str]) -> tuple[ScoredTests, dict[str, Path]]:
        """These systems' scores on all tests, and their models."""
        experiment = self.experiment
        scores, models = {}, {}
        for system in systems:
            branches = self.branches(system)
            models[system] = model = self.model(system, branches)
            by_corpus = {corpus: self.scores(system, branches, model, corpus) for corpus in experiment.test_corpora}
            scores[system] = {test: tuple(by_corpus[corpus] for corpus in test.split("+")) for test in experiment.tests}
        scored = ScoredTests(scores=scores, targets=experiment.targets, level=experiment.level, tasks=experiment.tasks)
        return scored, models

    def targets(self) -> list[str]:
        """Add all of the experiment's jobs, and return its final outputs."""
        experiment = self.experiment
        scored, models = self.scored(self.config.variants(experiment.systems))
        results = self.add(TabulateResults(scored=scored))
        comparisons = self.add(Compare(scored=scored, pairs=self._compared_pairs()))
        sweeps = {name: self.config.sweeps[name] for name in experiment.systems if name in self.config.sweeps}
        findings = Findings(scored=scored, models=models, results=results, comparisons=comparisons, sweeps=sweeps)
        summaries = (
            TabulateLanguages(scored=scored),
            WriteTrials(scored=scored),
            WriteReport(experiment=self.name, findings=findings, configuration=self.configuration()),
            Typeset(findings=findings),
        )
        parts = map(self.parts, models)
        return [str(output) for output in (results, *map(self.add, summaries), *parts, *self.kaldi_data)]

    def _compared_pairs(self) -> tuple[tuple[str, str], ...]:
        """Each system that is tested against a baseline, with that baseline."""
        pairs = []
        for name, others in self.experiment.baselines.items():
            for baseline in self.config.variants([name]):
                pairs += [(system, baseline) for system in self.config.variants(others)]
        return tuple(pairs)

    def branches(self, name: str) -> list[PlannedBranch]:
        """A system's classifiers, each with the extractors that it reads."""
        needs = self.config.systems[name].needs()
        if not (needs.extractor and needs.classifier):
            return [branch for member in self.config.members(name) for branch in self.branches(member)]
        if needs.frames:
            inputs = [ExtractorInput(needs.frames.kind, needs.frames)]
        else:
            inputs = self.recognisers(needs.recognisers or self.experiment.recognisers)
        settings = list(filter(None, [needs.extractor, needs.second_extractor]))
        extractors = [self.extractor(of_extractor, source) for source in inputs for of_extractor in settings]
        groups = [extractors] if needs.one_classifier else [[extractor] for extractor in extractors]
        return [PlannedBranch(group, needs.classifier) for group in groups]

    def classifier(self, branch: PlannedBranch) -> BranchFiles:
        """Add the job that trains a branch's classifier, and return the folders of all the branch's parts."""
        genders = FindGenders(segments=self.training_segments())
        job = TrainClassifier(
            settings=branch.classifier,
            counts=tuple(self.counts(extractor, self.experiment.train, "train") for extractor in branch.extractors),
            folds=self.folds(),
            memorises=any(extractor.memorises for extractor in branch.extractors),
            genders=self.shared(genders, self.training_label) if branch.classifier.needs_genders else None,
        )
        label = "+".join(extractor.label for extractor in branch.extractors)[:_LONGEST_BRANCH_LABEL]
        return BranchFiles(
            sources=tuple(self.source(extractor.frames) for extractor in branch.extractors),
            extractors=tuple(extractor.folder for extractor in branch.extractors),
            classifier=self.shared(job, f"{label}-{self.training_label}"),
        )

    def backend(self, name: str) -> BackendTree:
        """The settings of a system's back end, with those of the members' back ends that it reads."""
        system = self.config.systems[name]
        members = self.config.members(name) if system.needs().member_backends else []
        return BackendTree(
            settings=system.backend, classifiers=len(self.branches(name)), members=tuple(map(self.backend, members))
        )

    def model(self, name: str, branches: Sequence[PlannedBranch]) -> Path:
        """Add the job that fits a system's back end, and return the folder of its model."""
        parts = tuple(map(self.classifier, branches))
        shortcut = None
        if least_posterior := self.config.systems[name].needs().shortcut:
            shortcut = ShortcutSettings(
                backend=self.backend(self.config.members(name)[0]), least_posterior=least_posterior
            )
        job = FitBackend(
            system=name,
            backend=self.backend(name),
            shortcut=shortcut,
            speaker_prior=self.experiment.speaker_prior,
            branches=parts,
            folds=self.folds(),
        )
        return self.add(job, system=name)

    def scores(self, name: str, branches: Sequence[PlannedBranch], model: Path, corpus: str) -> Path:
        """Add the job that scores a test corpus with a system's model, and return its folder."""
        segments = self.segments(corpus, "test")
        training = self.training_segments()
        learned_from = set(map(Path, outputs_of_step(self.jobs, [str(model)], "segments")))
        check = CheckOverlap(
            training=training,
            transcribed=tuple(sorted(learned_from - set(training))),
            test=segments,
            level=self.experiment.level,
            targets=(self.experiment.targets, *self.experiment.tasks.values()),
        )
        counts = []
        for branch in branches:
            counts.append(tuple(self.counts(extractor, [corpus], "test") for extractor in branch.extractors))
        job = Score(model=model, segments=segments, counts=tuple(counts), overlap_checked=self.shared(check, corpus))
        return self.add(job, system=name, corpus=corpus)

    def parts(self, name: str) -> Path:
        """Add the job that links a system's folder to all that it is made of, and return the folder of links."""
        experiment = self.experiment
        uses: dict[str, tuple[Sequence[str], Use]] = {TRAINING: (experiment.train, "train")}
        uses |= {corpus: ([corpus], "test") for corpus in experiment.test_corpora}
        branches = [
            BranchParts(
                classifier=self.classifier(branch).classifier,
                recognisers=tuple(each.recogniser for each in branch.extractors if each.recogniser),
                extractors=tuple(each.folder for each in branch.extractors),
                counts={key: tuple(self.counts(each, *use) for each in branch.extractors) for key, use in uses.items()},
            )
            for branch in self.branches(name)
        ]
        segments = {key: tuple(self.segments(each, use) for each in corpora) for key, (corpora, use) in uses.items()}
        parts = SystemParts(folds=self.folds(), segments=segments, branches=tuple(branches))
        return self.add(LinkParts(parts=parts), system=name)

    def configuration(self) -> str:
        """All of the configuration that this experiment uses, as YAML, with a system for each step of a sweep."""
        config, experiment = self.config, self.experiment
        systems = closure(config.variants(experiment.systems), config.members)
        named = list(experiment.recognisers)
        for name in systems:
            needs = config.systems[name].needs()
            named += [*needs.recognisers, *trainers(needs.frames)]
        recognisers = closure(named, config.made_of)
        corpora = [*experiment.train, *experiment.test_corpora]
        for name in recognisers:
            training_corpora, _ = self.training_speech(name)
            corpora += training_corpora
        used = {"corpora": corpora, "recognisers": recognisers, "systems": systems, "experiments": [self.name]}
        entries = {section: set(names) for section, names in used.items()}
        values = config.model_dump(mode="json", exclude_unset=True, include={"folders": True, **entries})
        return yaml.safe_dump(values, allow_unicode=True, sort_keys=False, default_flow_style=None, width=120)


def ancestors(jobs: Mapping[str, Job], outputs: Iterable[str]) -> dict[str, Job]:
    """The jobs that make these outputs, and all the jobs that those need, by output."""
    needed = closure(outputs, lambda output: jobs[output].inputs() if output in jobs else ())
    return {output: jobs[output] for output in needed if output in jobs}


def outputs_of_step(jobs: Mapping[str, Job], outputs: Iterable[str], step: str) -> list[str]:
    """The outputs of one step that are among these outputs, or that they need."""
    return [output for output, job in ancestors(jobs, outputs).items() if job.step == step]
