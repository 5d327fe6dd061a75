"""What a classifier and its settings provide."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from phonolid.core.kinds import Kind
from phonolid.core.records import Floats, Ints, Mask
from phonolid.core.statistics import Statistics


@dataclass(frozen=True)
class TrainingSet:
    """The statistics of training segments, a row for each, with the number of each row's class and group.

    The segments of one speaker, call or recording share a group.
    """

    statistics: Statistics
    labels: Ints
    groups: Ints
    female: Mask | None = None


class Classifier(Kind):
    """A classifier, as a model stores it."""

    @abstractmethod
    def apply(self, statistics: Statistics) -> Floats:
        """Scores `[segment, stream, class]`, which are higher for likelier classes and need no calibration."""

    @property
    def streams(self) -> int:
        """The number of score vectors for each segment, which the back end weighs separately."""
        return 1


class ClassifierSettings(Kind):
    """The settings of a classifier, which also say what its `fit` needs."""

    # Whether it is also trained on the short cuts of the training chunks.
    learns_from_cuts: ClassVar[bool] = False

    @abstractmethod
    def fit(self, training: TrainingSet) -> Classifier:
        """The classifier, trained on these segments."""

    @property
    def needs_genders(self) -> bool:
        """Whether it wants `training.female`."""
        return False

    @property
    def needs_dev_rows(self) -> bool:
        """Whether what `fit` returns is to be completed by `with_dev_rows`."""
        return False

    def with_dev_rows(self, classifier: Classifier, dev: TrainingSet) -> Classifier:
        """A classifier that `fit` returned, with whatever it takes from these `dev` segments."""
        return classifier
