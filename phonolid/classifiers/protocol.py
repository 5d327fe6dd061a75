"""What a classifier and its settings provide."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from phonolid.core.kinds import Kind
from phonolid.core.records import Floats, Ints, Mask, Record
from phonolid.core.statistics import Statistics
from phonolid.features.encoder import EncoderSettings


class WorldChoice(Record):
    """The `model` that knows the world's languages, by its name or folder, and the `frames` to know them in."""

    model: str
    frames: EncoderSettings


@dataclass(frozen=True)
class TrainingSet:
    """The statistics of training segments, a row for each, with the number of each row's class and group.

    The segments of one speaker, call or recording share a group.
    """

    statistics: Statistics
    labels: Ints
    groups: Ints
    female: Mask | None = None
    classes: Sequence[str] = ()
    background: Classifier | None = None

    def of_extractor(self, number: int) -> Self:
        """The same segments, with the statistics of one of the extractors that stand side by side."""
        return replace(self, statistics=self.statistics.tokenizer(number))

    def class_means(self, vectors: Floats) -> Floats:
        """`[class, value]`: the mean of each class's `vectors[segment, value]`, or zeros if it has no segment."""
        means = np.zeros((len(self.has_rows), vectors.shape[1]), vectors.dtype)
        for label in np.flatnonzero(self.has_rows):
            means[label] = vectors[self.labels == label].mean(axis=0)
        return means

    @property
    def has_rows(self) -> Mask:
        """Whether each class has segments here. All do, unless the classifier `bears_missing_classes`."""
        return np.bincount(self.labels, minlength=len(self.classes)) > 0


class Classifier(Kind):
    """A classifier, as a model stores it."""

    @abstractmethod
    def apply(self, statistics: Statistics) -> Floats:
        """Scores `[segment, stream, class]`, which are higher for likelier classes and need no calibration."""

    @property
    def streams(self) -> int:
        """The number of score vectors for each segment, which the back end weighs separately."""
        return 1

    def embed(self, statistics: Statistics) -> Floats | None:
        """The vectors `[segment, value]` of unit length that it classifies, if they are dense."""
        return None

    def knows(self, labels: Ints) -> Mask:
        """Whether it can tell each of these classes. It may lack those that had no rows."""
        return np.ones(len(labels), bool)


class ExtensibleClassifier(Classifier):
    """A classifier that can learn more speech, and new classes, without its old speech."""

    @abstractmethod
    def extended(self, more: TrainingSet, shares: Floats) -> Self:
        """The classifier after more speech.

        `more.classes` are its own and then any new ones. `shares[class]` is the part of each one's speech that is new.
        """


class ClassifierSettings(Kind):
    """The settings of a classifier, which also say what its `fit` needs."""

    # Whether it is also trained on the short cuts of the training chunks.
    learns_from_cuts: ClassVar[bool] = False
    # Whether it can be fitted where some of `training.classes` have no rows.
    bears_missing_classes: ClassVar[bool] = False

    @abstractmethod
    def fit(self, training: TrainingSet) -> Classifier:
        """The classifier, trained on these segments."""

    @property
    def needs_genders(self) -> bool:
        """Whether it wants `training.female`."""
        return False

    @property
    def needs_world(self) -> WorldChoice | None:
        """The world for which it wants `training.background`, a classifier that has no classes yet."""
        return None

    @property
    def needs_dev_rows(self) -> bool:
        """Whether what `fit` returns is to be completed by `with_dev_rows`."""
        return False

    def with_dev_rows(self, classifier: Classifier, dev: TrainingSet) -> Classifier:
        """A classifier that `fit` returned, with whatever it takes from these `dev` segments."""
        return classifier
