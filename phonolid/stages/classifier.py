"""Trains a classifier, and scores each training segment with one that never met its speaker."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from phonolid import storage
from phonolid.corpus.folds import Folds, assign_folds
from phonolid.errors import PhonolidError
from phonolid.records import Array, Mask, Record
from phonolid.stages.folds import read_folds
from phonolid.stages.genders import read_female
from phonolid.stages.job import Job
from phonolid.systems import Classifier, ClassifierSettings
from phonolid.systems.examples import Examples
from phonolid.systems.vsm import Vsm
from phonolid.vectors.statistics import Statistics, read_shards

_REFERENCE_FOLDS = 4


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
        learned = ~folds.dev & (self.settings.learns_from_cuts | (folds.roles != "cut"))
        statistics, numbers = Statistics.stacked(read_shards(self.counts, learned)), np.flatnonzero(learned)
        if not statistics.seconds.all():
            statistics, numbers = statistics.rows(statistics.seconds > 0), numbers[statistics.seconds > 0]

        def fit_without(held: Mask) -> Classifier:
            rows = numbers[~held[numbers]]
            own = statistics.rows(~held[numbers]) if len(rows) < len(numbers) else statistics
            genders = None if female is None else female[rows]
            return self.settings.fit(Examples(own, folds.labels[rows], folds.groups[rows], genders))

        final, rounds = fit_without(folds.dev), folds.rounds(self.memorises)
        judges = [final if folds.dev.any() else fit_without(held) for held in rounds]
        if isinstance(final, Vsm) and final.settings.refers_to_dev:
            final, judges, rounds = self._with_dev_references(final, folds)
        storage.save(final, out, "classifier")
        storage.save(self._score(judges, rounds, len(folds.classes)), out, "scores")

    def _with_dev_references(self, trained: Vsm, folds: Folds) -> tuple[Vsm, list[Classifier], list[Mask]]:
        """The final classifier, and others for parts of the `dev` rows, none of which may refer to its own speakers."""
        if len(np.unique(folds.groups[folds.dev])) < 2:
            raise PhonolidError("Feedback that is `drawn_from: dev` needs dev rows of two speakers or more.")
        chunks = folds.dev & (folds.roles == "chunk")
        statistics = Statistics.stacked(read_shards(self.counts, chunks))
        parts = np.full(len(folds.dev), -1)
        parts[folds.dev] = assign_folds(folds.labels[folds.dev], folds.groups[folds.dev], _REFERENCE_FOLDS)

        def referring_to(rows: Mask) -> Vsm:
            usable = rows[chunks] & (statistics.seconds > 0)
            return trained.referring_to(statistics.rows(usable), folds.labels[chunks][usable])

        rounds = [parts == part for part in np.unique(parts[folds.dev])]
        return referring_to(folds.dev), [referring_to(~held) for held in rounds], rounds

    def _score(self, judges: Sequence[Classifier], rounds: Sequence[Mask], classes: int) -> HeldOutScores:
        rows = len(rounds[0])
        scores, seconds, first = np.zeros((rows, judges[0].sets, classes), np.float32), np.zeros(rows), 0
        for shard in read_shards(self.counts):
            own = slice(first, first := first + len(shard.seconds))
            seconds[own] = shard.seconds
            for judge, held in zip(judges, rounds, strict=True):
                if held[own].any():
                    scores[own][held[own]] = judge.apply(shard.rows(held[own]))
        return HeldOutScores(scores=scores, seconds=seconds, scored=np.any(rounds, axis=0))
