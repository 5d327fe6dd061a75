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
from phonolid.vectors.statistics import Statistics, read_shards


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
        female = read_female(self.genders) if self.genders else None
        seconds = np.concatenate([shard.seconds for shard in read_shards(self.counts[:1])])

        def fit_without(held: Mask) -> Classifier:
            rows = ~held & (self.settings.learns_from_cuts | (folds.roles != "cut")) & (seconds > 0)
            statistics, own = (
                Statistics.stacked(read_shards(self.counts, rows)),
                None if female is None else female[rows],
            )
            return self.settings.fit(Examples(statistics, folds.labels[rows], folds.groups[rows], own))

        final, rounds = fit_without(folds.dev), folds.rounds(self.memorises)
        scores = np.zeros((len(seconds), final.sets, len(folds.classes)), np.float32)
        for held in rounds:
            classifier = final if folds.dev.any() else fit_without(held)
            scores[held] = np.vstack(
                [classifier.apply(own) for own in read_shards(self.counts, held) if len(own.seconds)]
            )
        storage.save(final, out, "classifier")
        storage.save(HeldOutScores(scores=scores, seconds=seconds, scored=np.any(rounds, axis=0)), out, "scores")
