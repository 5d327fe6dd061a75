"""Fits a system's back end on held-out scores, and gathers its parts into a model."""

import logging
from pathlib import Path

import numpy as np

from phonolid import storage
from phonolid.backends.held_out import HeldOut
from phonolid.backends.kinds import BackendTree
from phonolid.backends.logistic import unsure
from phonolid.backends.rejection import Rejection
from phonolid.evaluation.accuracy import HeldOutAccuracy
from phonolid.model import Model
from phonolid.pipeline import Branch
from phonolid.records import Floats, Record
from phonolid.stages.classifier import HeldOutScores
from phonolid.stages.folds import read_folds
from phonolid.stages.job import Job
from phonolid.stages.source import read_source
from phonolid.systems import Classifier
from phonolid.systems.extractors import read_extractor

log = logging.getLogger(__name__)


class BranchParts(Record):
    sources: tuple[Path, ...]
    extractors: tuple[Path | None, ...]
    classifier: Path

    def load(self, all_sources: list[Path]) -> Branch:
        return Branch(
            sources=tuple(map(all_sources.index, self.sources)),
            extractors=tuple(map(read_extractor, self.extractors)),
            classifier=storage.load(Classifier, self.classifier, "classifier"),
        )


class FitBackend(Job):
    system: str
    backend: BackendTree
    branches: tuple[BranchParts, ...]
    folds: Path

    def run(self, out: Path, threads: int) -> None:
        folds = read_folds(self.folds)
        parts: list[HeldOutScores] = [storage.load(HeldOutScores, b.classifier, "scores") for b in self.branches]
        held_out = HeldOut(np.hstack([part.scores for part in parts]), parts[0].seconds, folds.labels, folds.groups)
        scored = np.all([part.scored for part in parts], axis=0)
        used = scored & (folds.roles != "copy") & (held_out.seconds > 0)
        natural, chunks = held_out.rows(used), folds.roles[used] == "chunk"
        backend, validated = self.backend.fit(natural, [part.scores.shape[1] for part in parts])

        def accuracy_of(log_likelihoods: Floats) -> HeldOutAccuracy:
            return HeldOutAccuracy.of(log_likelihoods[chunks], natural.rows(chunks), folds.classes)

        hedge = unsure(natural)
        accuracy, hedged = accuracy_of(validated), accuracy_of(hedge.apply(natural.scores, natural.seconds))
        # The calibration of a few segments can fail where their plain scores do not.
        learned = accuracy.beats_chance or hedged.beats_chance
        if not learned:
            log.warning("%s: no better than chance on held-out speech, so the model is made unsure", self.system)
            backend, accuracy = hedge, hedged
        sources = list(dict.fromkeys(source for branch in self.branches for source in branch.sources))
        Model(
            classes=folds.classes,
            sources=tuple(map(read_source, sources)),
            branches=tuple(branch.load(sources) for branch in self.branches),
            backend=backend,
            rejection=Rejection.fit(natural, folds.speakers_known) if learned else None,
            held_out_accuracy=accuracy.share,
            held_out_interval=accuracy.interval,
            no_better_than_chance=not learned,
        ).save(out)
