"""What back ends are fitted on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from phonolid.records import Floats, Ints, Mask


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

    def rows(self, chosen: Mask) -> Self:
        return type(self)(self.scores[chosen], self.seconds[chosen], self.labels[chosen], self.groups[chosen])

    def with_scores(self, scores: Floats) -> Self:
        return replace(self, scores=scores)
