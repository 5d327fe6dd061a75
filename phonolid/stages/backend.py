"""Fits a system's back end on held-out scores, and gathers its parts into a model."""

from pathlib import Path

import numpy as np

from phonolid import storage
from phonolid.backends import BackendSettings
from phonolid.backends.held_out import HeldOut
from phonolid.model import Branch, Model
from phonolid.records import Record
from phonolid.stages.classifier import HeldOutScores
from phonolid.stages.counts import read_bank
from phonolid.stages.folds import read_folds
from phonolid.stages.job import Job
from phonolid.systems.vsm import Vsm


class BranchParts(Record):
    extractors: tuple[Path, ...]
    classifier: Path

    def load(self) -> Branch:
        extractors = tuple(map(read_bank, self.extractors))
        return Branch(extractors=extractors, classifier=storage.load(Vsm, self.classifier, "classifier"))


class FitBackend(Job):
    settings: BackendSettings
    branches: tuple[BranchParts, ...]
    folds: Path

    def run(self, out: Path, threads: int) -> None:
        folds = read_folds(self.folds)
        parts: list[HeldOutScores] = [storage.load(HeldOutScores, b.classifier, "scores") for b in self.branches]
        held_out = HeldOut(np.hstack([part.scores for part in parts]), parts[0].seconds, folds.labels, folds.groups)
        usable = np.all([part.scored for part in parts], axis=0) & (folds.roles != "copy") & (held_out.seconds > 0)
        backend = self.settings.fit(held_out.rows(usable))
        Model(classes=folds.classes, branches=tuple(b.load() for b in self.branches), backend=backend).save(out)
