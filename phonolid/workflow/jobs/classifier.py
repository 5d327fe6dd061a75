"""Trains a classifier, and scores each training segment with one that never met its speaker."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from phonolid.classifiers.background import Background
from phonolid.classifiers.kinds import AnyClassifierSettings
from phonolid.classifiers.protocol import Classifier, TrainingSet
from phonolid.core import storage
from phonolid.core.files import file_digest
from phonolid.core.records import Array, Mask, Record
from phonolid.core.statistics import Statistics, read_shards
from phonolid.corpus.folds import Folds, assign_folds
from phonolid.errors import PhonolidError
from phonolid.inference.ready import description_file
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.counts import BranchCounts
from phonolid.workflow.jobs.folds import read_folds
from phonolid.workflow.jobs.genders import read_female
from phonolid.workflow.worlds import find_world

_DEV_FOLDS = 4


class HeldOutScores(Record):
    """The scores of the fold table's rows, each by a fold model that was not trained on it.

    `scores` is (rows, streams, classes), and `seconds` is each row's speech. `scored` marks the rows that some round
    held out, and `known` those among them whose class its fold model could tell.
    """

    scores: Array
    seconds: Array
    scored: Array
    known: Array


class TrainClassifier(Job):
    settings: AnyClassifierSettings
    counts: BranchCounts
    folds: Path
    memorises: bool
    genders: Path | None

    def fingerprint(self) -> str:
        choice = self.settings.needs_world
        return file_digest(file) if choice and (file := description_file(choice.model)).exists() else ""

    def run(self, out: Path, threads: int) -> None:
        folds = read_folds(self.folds)
        female = read_female(self.genders) if self.genders else None
        trainable = ~folds.dev & (self.settings.learns_from_cuts | (folds.roles != "cut"))
        statistics = Statistics.stacked(read_shards(self.counts, trainable))
        # The row of the fold table for each row of the statistics.
        numbers = np.flatnonzero(trainable)
        if not statistics.seconds.all():
            has_speech = statistics.seconds > 0
            statistics, numbers = statistics.rows(has_speech), numbers[has_speech]
        choice = self.settings.needs_world
        background = Background.of(find_world(choice, statistics)) if choice else None

        def fit_without(held_out: Mask) -> Classifier:
            kept = ~held_out[numbers]
            rows = numbers[kept]
            training = statistics.rows(kept) if len(rows) < len(numbers) else statistics
            genders = None if female is None else female[rows]
            return self.settings.fit(
                TrainingSet(training, folds.labels[rows], folds.groups[rows], genders, folds.classes, background)
            )

        final = fit_without(folds.dev)
        rounds = folds.rounds(self.memorises)
        fold_models = [final if folds.dev.any() else fit_without(held_out) for held_out in rounds]
        if self.settings.needs_dev_rows:
            final, fold_models, rounds = self._with_dev_rows(final, folds)
        storage.save(final, out, "classifier")
        storage.save(self._score(fold_models, rounds, folds), out, "scores")

    def _with_dev_rows(self, trained: Classifier, folds: Folds) -> tuple[Classifier, list[Classifier], list[Mask]]:
        """The final classifier, the fold models, and the part of the `dev` rows that each of those has not seen."""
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
        return completed_with(folds.dev), [completed_with(~held_out) for held_out in rounds], rounds

    def _score(self, fold_models: Sequence[Classifier], rounds: Sequence[Mask], folds: Folds) -> HeldOutScores:
        """Score the rows that each round holds out with that round's classifier, a shard at a time."""
        total = len(rounds[0])
        scores = np.zeros((total, fold_models[0].streams, len(folds.classes)), np.float32)
        seconds = np.zeros(total)
        first = 0
        for shard in read_shards(self.counts):
            rows = slice(first, first + len(shard.seconds))
            seconds[rows] = shard.seconds
            for fold_model, held_out in zip(fold_models, rounds, strict=True):
                if held_out[rows].any():
                    scores[rows][held_out[rows]] = fold_model.apply(shard.rows(held_out[rows]))
            first = rows.stop
        known = [held_out & model.knows(folds.labels) for model, held_out in zip(fold_models, rounds, strict=True)]
        return HeldOutScores(scores=scores, seconds=seconds, scored=np.any(rounds, axis=0), known=np.any(known, axis=0))
