"""A linear classifier of supervectors."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.records import Array, Floats, Record
from phonolid.systems.examples import Examples
from phonolid.vectors.statistics import Statistics
from phonolid.vectors.weighting import unit_rows

# Frames' worth of trust in the background model's means.
_RELEVANCE = 8


class SupervectorSettings(Record):
    kind: Literal["supervector"] = "supervector"
    ridge: PositiveFloat = Field(default=1.0, description="The penalty of the least-squares classifier.")

    learns_from_cuts: ClassVar[bool] = False

    def fit(self, examples: Examples) -> "Supervector":
        """Supervectors are dense, and there least squares is many times faster than an SVM."""
        from sklearn.linear_model import Ridge

        vectors, labels = _supervectors(examples.statistics), examples.labels
        centre = vectors.mean(axis=0)
        targets = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        fitted = Ridge(self.ridge, copy_X=False).fit(unit_rows(vectors - centre), targets)
        return Supervector(centre=centre, weights=fitted.coef_.T, biases=fitted.intercept_)


class Supervector(Record):
    kind: Literal["supervector"] = "supervector"
    centre: Array
    weights: Array
    biases: Array

    sets: ClassVar[int] = 1

    def apply(self, statistics: Statistics) -> Floats:
        return (unit_rows(_supervectors(statistics) - self.centre) @ self.weights + self.biases)[:, None, :]


def _supervectors(statistics: Statistics) -> Floats:
    gaussians, width = statistics.widths[0]
    occupancies, deviations = np.split(statistics.counts.toarray(), [gaussians], axis=1)
    return deviations * np.repeat((occupancies + _RELEVANCE) ** -0.5, width // gaussians, axis=1)
