"""What back ends are fitted on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from phonolid.core.records import Floats, Ints, Mask
from phonolid.corpus.folds import assign_folds

_INNER_FOLDS = 4


@dataclass(frozen=True)
class HeldOut:
    """`scores[segment, classifier, class]`, each from a classifier that never met the segment's group."""

    scores: Floats
    seconds: Floats
    labels: Ints
    groups: Ints

    @property
    def classes(self) -> int:
        return self.scores.shape[2]

    def weights(self) -> Floats:
        """Weights that sum to 1 and give the classes equal priors."""
        weights = 1 / np.bincount(self.labels)[self.labels]
        return weights / weights.sum()

    def inner_folds(self) -> Ints:
        """Whole groups, but for a class that has only one."""
        alone = np.array([len(np.unique(self.groups[self.labels == label])) < 2 for label in range(self.classes)])
        groups = np.where(alone[self.labels], -1 - np.arange(len(self.labels)), self.groups)
        return assign_folds(self.labels, groups, _INNER_FOLDS)

    def rows(self, chosen: Mask) -> Self:
        return type(self)(self.scores[chosen], self.seconds[chosen], self.labels[chosen], self.groups[chosen])

    def with_scores(self, scores: Floats) -> Self:
        return replace(self, scores=scores)
