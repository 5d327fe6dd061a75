"""Trains a classifier, and scores each training segment with one that never met its speaker."""

from pathlib import Path

import numpy as np

from phonolid import storage
from phonolid.records import Array, Mask, Record
from phonolid.stages.folds import read_folds
from phonolid.stages.genders import read_female
from phonolid.stages.job import Job
from phonolid.systems import Classifier, ClassifierSettings
from phonolid.systems.examples import Examples
from phonolid.vectors.statistics import Statistics, read_statistics


class HeldOutScores(Record):
    """`scored` marks the rows of the fold table that some round held out."""

    scores: Array
    seconds: Array
    scored: Array


class TrainClassifier(Job):
    settings: ClassifierSettings
    counts: tuple[tuple[Path, ...], ...]
    folds: Path
    memorises: bool
    genders: Path | None

    def run(self, out: Path, threads: int) -> None:
        folds = read_folds(self.folds)
        statistics = Statistics.side_by_side([read_statistics(*shards) for shards in self.counts])
        female = read_female(self.genders) if self.genders else None

        def fit_without(held: Mask) -> Classifier:
            rows = ~held & (self.settings.learns_from_cuts | (folds.roles != "cut")) & (statistics.seconds > 0)
            own = None if female is None else female[rows]
            return self.settings.fit(Examples(statistics.rows(rows), folds.labels[rows], folds.groups[rows], own))

        final = fit_without(folds.dev)
        rounds = folds.rounds(self.memorises)
        parts = [(final if folds.dev.any() else fit_without(held)).apply(statistics.rows(held)) for held in rounds]
        scores = np.zeros((len(folds.labels), *parts[0].shape[1:]), np.float32)
        for held, part in zip(rounds, parts, strict=True):
            scores[held] = part
        storage.save(final, out, "classifier")
        storage.save(
            HeldOutScores(scores=scores, seconds=statistics.seconds, scored=np.any(rounds, axis=0)), out, "scores"
        )
