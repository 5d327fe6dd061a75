"""Training the interpolated n-gram models of PR-LM and PPR-LM."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, field_validator

from phonolid.classifiers.lm import Lm
from phonolid.classifiers.protocol import ClassifierSettings, TrainingSet
from phonolid.core.records import Floats, Ints, Mask
from phonolid.core.statistics import Statistics
from phonolid.corpus.folds import assign_folds
from phonolid.errors import PhonolidError

MOST_ORDER = 3
MOST_ENTRIES = 200_000_000

_HELD_OUT_PARTS = 5
_EM_ITERATIONS = 30
# Held-out speech may happen to have no unseen n-gram, and test speech will.
_LEAST_UNIFORM_WEIGHT = 1e-4


class LmSettings(ClassifierSettings):
    """The settings of the interpolated n-gram models."""

    kind: Literal["lm"] = "lm"
    weights: Annotated[tuple[NonNegativeFloat, ...], Field(max_length=MOST_ORDER + 1)] = Field(
        default=(), description="Of the uniform model, the unigrams and so on. Default: those of least perplexity."
    )
    normalise: bool = Field(default=True, description="Subtract the mean score of the competing classes.")

    @field_validator("weights")
    @classmethod
    def _nothing_is_impossible(cls, weights: tuple[float, ...]) -> tuple[float, ...]:
        if weights and not weights[0]:
            raise ValueError("the uniform model needs a weight above 0")
        return weights

    def fit(self, training: TrainingSet) -> Lm:
        size = max(widths[-1] for widths in training.statistics.widths) * (training.labels.max() + 1)
        if size > MOST_ENTRIES:
            raise PhonolidError(f"N-gram models may have {MOST_ENTRIES:,} entries, not {size:,}. Lower `count_order`.")
        held = assign_folds(training.labels, training.groups, _HELD_OUT_PARTS) == 1
        models = []
        for number in range(len(training.statistics.widths)):
            counts = training.statistics.tokenizer(number)
            kept, held_out = (_tables(counts, training.labels, side) for side in (~held, held))
            weights = np.array(self.weights) if self.weights else least_perplexity(kept, held_out[-1])
            tables = [kept_table + held_table for kept_table, held_table in zip(kept, held_out, strict=True)]
            models.append(log_probabilities(tables, weights))
        return Lm(log_probabilities=tuple(models), normalise=self.normalise)


def _tables(counts: Statistics, labels: Ints, rows: Mask) -> list[Floats]:
    """The summed counts of these rows: for each order, `[class, history, phone]`."""
    sums, (widths,) = counts.class_sums(labels, rows), counts.widths
    return [table.reshape(len(sums), -1, widths[0]) for table in np.split(sums, np.cumsum(widths)[:-1], axis=1)]


def _estimates(tables: Sequence[Floats]) -> list[Floats]:
    """The uniform model and that of each order, all at the n-grams of the highest. An unseen history backs off."""
    classes, histories, size = tables[-1].shape
    estimates: list[Floats] = [np.full((classes, 1, size), 1 / size, np.float32)]
    for table in tables:
        totals, shorter = table.sum(axis=2, keepdims=True), estimates[-1]
        shorter = np.tile(shorter, (1, table.shape[1] // shorter.shape[1], 1))
        estimates.append(np.divide(table, totals, out=shorter, where=totals > 0))
    return [np.tile(estimate, (1, histories // estimate.shape[1], 1)) for estimate in estimates]


def least_perplexity(tables: Sequence[Floats], held_out: Floats) -> Floats:
    """The interpolation weights that give the held-out counts the least perplexity (equation 3.4 of the thesis).

    They are found by EM. On the counts of the tables themselves, the highest order would get all the weight.
    """
    seen = held_out > 0
    probabilities, counts = np.array([estimate[seen] for estimate in _estimates(tables)]), held_out[seen]
    weights = np.full(len(probabilities), 1 / len(probabilities), np.float32)
    if not seen.any():
        return weights
    for _ in range(_EM_ITERATIONS):
        weights *= probabilities @ (counts / (weights @ probabilities)) / counts.sum()
        weights[0] = max(weights[0], _LEAST_UNIFORM_WEIGHT)
    return weights


def log_probabilities(tables: Sequence[Floats], weights: Floats) -> Floats:
    """`[n-gram, class]`: the log of the uniform model and each order's estimates, interpolated with these weights."""
    mixed = sum(weight * estimate for weight, estimate in zip(weights / weights.sum(), _estimates(tables), strict=True))
    return np.log(mixed).reshape(len(tables[0]), -1).T.astype(np.float32, "C")
