"""GMMs of each class, adapted from background models: of the spectrum, of pitch or of durations."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from pydantic import Field, PositiveFloat

from phonolid.classifiers.protocol import Classifier, ClassifierSettings, TrainingSet
from phonolid.core.records import Array, Floats, Ints, Mask, Record
from phonolid.core.statistics import Statistics


class AdaptationSettings(Record):
    """The settings of maximum a posteriori (MAP) adaptation, as they stand among those of a system."""

    relevance: PositiveFloat = Field(default=16, description="MAP's trust in the earlier model, in frames or phones.")


class AdaptedSettings(ClassifierSettings, AdaptationSettings):
    """The settings of GMMs that are adapted to each class, and `by_gender` again to its men and its women."""

    kind: Literal["adapted"] = "adapted"
    by_gender: bool = False

    @property
    def needs_genders(self) -> bool:
        return self.by_gender

    def fit(self, training: TrainingSet) -> Adapted:
        """A model of each class, against one of all. With genders, the same again within each gender."""
        adaptation, labels = _MapAdaptation(training.statistics.widths), training.labels

        def sums(rows: Mask) -> Floats:
            """`[class, column]`: the summed statistics of these rows, with their total as one more row."""
            by_class = training.statistics.class_sums(labels, rows).astype(np.float64)
            return np.vstack([by_class, by_class.sum(axis=0)])

        totals = sums(np.ones(len(labels), bool))
        background = adaptation.adapt(adaptation.flat(), totals[-1], self.relevance)
        class_models = [adaptation.adapt(background, class_sums, self.relevance) for class_sums in totals[:-1]]
        streams = [np.array([*class_models, background])]
        if training.female is not None:
            for rows in (~training.female, training.female):
                pairs = zip(streams[0], sums(rows), strict=True)
                adapted = [adaptation.adapt(model, gender_sums, self.relevance) for model, gender_sums in pairs]
                streams.append(np.array(adapted))
        scorers = np.array([[adaptation.scorer(model) for model in models] for models in streams])
        ratios = (scorers[:, :-1] - scorers[:, -1:]).transpose(2, 0, 1)
        return Adapted(weights=ratios.astype(np.float32, "C"))


class Adapted(Classifier):
    """Scores each class by the log-likelihood ratio of its GMMs to the background, for an average frame.

    With each frame's Gaussians as the background model chose them, that ratio is linear in the statistics. The streams
    of `weights[column, stream, class]` are all speakers, then men and women if it was trained with genders.
    """

    kind: Literal["adapted"] = "adapted"
    weights: Array

    @property
    def streams(self) -> int:
        return self.weights.shape[1]

    def apply(self, statistics: Statistics) -> Floats:
        frames = statistics.matrix @ _MapAdaptation(statistics.widths).is_occupancy.astype(np.float32)
        scores = statistics.matrix @ self.weights.reshape(len(self.weights), -1) / np.maximum(frames, 1)[:, None]
        return scores.reshape(-1, *self.weights.shape[1:])


class _MapAdaptation:
    """MAP adaptation of the weights and means of the mixtures behind statistics of these widths.

    A model is laid out as the statistics are: in each mixture the weights, then the standardised shifts of the means.
    """

    def __init__(self, widths: Sequence[Sequence[int]]) -> None:
        sizes, spans = np.array(widths).T
        self.is_occupancy: Mask = np.repeat(np.tile([True, False], len(sizes)), np.ravel(widths))
        self.dimensions = spans[0] // sizes[0]
        self.mixtures: Ints = np.repeat(np.arange(len(sizes)), sizes)

    def flat(self) -> Floats:
        """The model with equal weights and no shifts."""
        return self._join(
            1 / np.bincount(self.mixtures)[self.mixtures], np.zeros((len(self.mixtures), self.dimensions))
        )

    def adapt(self, model: Floats, sums: Floats, relevance: float) -> Floats:
        """The model, moved towards these statistics."""
        (weights, shifts), (occupancies, deviations) = self._split(model), self._split(sums)
        weights = occupancies + relevance * np.bincount(self.mixtures)[self.mixtures] * weights
        weights /= np.bincount(self.mixtures, weights)[self.mixtures]
        return self._join(weights, (deviations + relevance * shifts) / (occupancies + relevance)[:, None])

    def scorer(self, model: Floats) -> Floats:
        """The weights that turn statistics into the model's log-likelihood, but for a term that all models share."""
        weights, shifts = self._split(model)
        return self._join(np.log(weights) - 0.5 * np.square(shifts).sum(axis=1), shifts)

    def _split(self, row: Floats) -> tuple[Floats, Floats]:
        return row[self.is_occupancy], row[~self.is_occupancy].reshape(-1, self.dimensions)

    def _join(self, by_gaussian: Floats, by_dimension: Floats) -> Floats:
        row = np.empty(len(self.is_occupancy))
        row[self.is_occupancy], row[~self.is_occupancy] = by_gaussian, by_dimension.ravel()
        return row
