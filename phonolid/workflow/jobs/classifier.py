"""Trains a classifier, and scores each training segment with one that never met its speaker."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from phonolid.classifiers.kinds import AnyClassifierSettings
from phonolid.classifiers.protocol import Classifier, TrainingSet
from phonolid.core import storage
from phonolid.core.records import Array, Mask, Record
from phonolid.core.statistics import Statistics, read_shards
from phonolid.corpus.folds import Folds, assign_folds
from phonolid.errors import PhonolidError
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.counts import BranchCounts
from phonolid.workflow.jobs.folds import read_folds
from phonolid.workflow.jobs.genders import read_female

_DEV_FOLDS = 4


class HeldOutScores(Record):
    """`scored` marks the rows of the fold table that some round held out."""

    scores: Array
    seconds: Array
    scored: Array


class TrainClassifier(Job):
    settings: AnyClassifierSettings
    counts: BranchCounts
    folds: Path
    memorises: bool
    genders: Path | None

    def run(self, out: Path, threads: int) -> None:
        folds = read_folds(self.folds)
        female = read_female(self.genders) if self.genders else None
        learned = ~folds.dev & (self.settings.learns_from_cuts | (folds.roles != "cut"))
        statistics, numbers = Statistics.stacked(read_shards(self.counts, learned)), np.flatnonzero(learned)
        if not statistics.seconds.all():
            statistics, numbers = statistics.rows(statistics.seconds > 0), numbers[statistics.seconds > 0]

        def fit_without(held: Mask) -> Classifier:
            rows = numbers[~held[numbers]]
            own = statistics.rows(~held[numbers]) if len(rows) < len(numbers) else statistics
            genders = None if female is None else female[rows]
            return self.settings.fit(TrainingSet(own, folds.labels[rows], folds.groups[rows], genders))

        final, rounds = fit_without(folds.dev), folds.rounds(self.memorises)
        fold_models = [final if folds.dev.any() else fit_without(held) for held in rounds]
        if self.settings.needs_dev_rows:
            final, fold_models, rounds = self._with_dev_rows(final, folds)
        storage.save(final, out, "classifier")
        storage.save(self._score(fold_models, rounds, len(folds.classes)), out, "scores")

    def _with_dev_rows(self, trained: Classifier, folds: Folds) -> tuple[Classifier, list[Classifier], list[Mask]]:
        """The final classifier, and one for each part of the `dev` rows that has seen only the other parts."""
        if len(np.unique(folds.groups[folds.dev])) < 2:
            raise PhonolidError("Feedback that is `drawn_from: dev` needs dev rows of two speakers or more.")
        chunks = folds.dev & (folds.roles == "chunk")
        statistics = Statistics.stacked(read_shards(self.counts, chunks))
        parts = np.full(len(folds.dev), -1)
        parts[folds.dev] = assign_folds(folds.labels[folds.dev], folds.groups[folds.dev], _DEV_FOLDS)

        def completed_with(rows: Mask) -> Classifier:
            usable = rows[chunks] & (statistics.seconds > 0)
            dev = TrainingSet(statistics.rows(usable), folds.labels[chunks][usable], folds.groups[chunks][usable])
            return self.settings.with_dev_rows(trained, dev)

        rounds = [parts == part for part in np.unique(parts[folds.dev])]
        return completed_with(folds.dev), [completed_with(~held) for held in rounds], rounds

    def _score(self, fold_models: Sequence[Classifier], rounds: Sequence[Mask], classes: int) -> HeldOutScores:
        """Score the rows that each round holds out with that round's classifier, a shard at a time."""
        total, first = len(rounds[0]), 0
        scores, seconds = np.zeros((total, fold_models[0].streams, classes), np.float32), np.zeros(total)
        for shard in read_shards(self.counts):
            rows = slice(first, first + len(shard.seconds))
            seconds[rows] = shard.seconds
            for fold_model, held in zip(fold_models, rounds, strict=True):
                if held[rows].any():
                    scores[rows][held[rows]] = fold_model.apply(shard.rows(held[rows]))
            first = rows.stop
        return HeldOutScores(scores=scores, seconds=seconds, scored=np.any(rounds, axis=0))
