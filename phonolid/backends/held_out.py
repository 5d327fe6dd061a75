"""What back ends are fitted on."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from phonolid.core.records import Floats, Ints, Mask
from phonolid.corpus.folds import assign_folds

_INNER_FOLDS = 4


@dataclass(frozen=True)
class HeldOut:
    """Held-out `scores[segment, stream, class]`, with each segment's seconds of speech, class and group.

    Each score is from a classifier that was not trained on the segment's group. Without `class_offsets`, a back end
    learns nothing from the rows of how a single class will fare. `unlearned` flags any segments whose class those
    classifiers had no speech of.
    """

    scores: Floats
    seconds: Floats
    labels: Ints
    groups: Ints
    class_offsets: bool = True
    unlearned: Mask | None = None

    @property
    def classes(self) -> int:
        return self.scores.shape[2]

    def weights(self) -> Floats:
        """A weight for each segment. They sum to 1 and give the classes equal priors."""
        weights = 1 / np.bincount(self.labels)[self.labels]
        return weights / weights.sum()

    def inner_folds(self) -> Ints:
        """Each segment's fold for validating a back end. Groups stay whole, but for a class that has only one."""
        group_counts = np.array([len(np.unique(self.groups[self.labels == label])) for label in range(self.classes)])
        groups = np.where(group_counts[self.labels] < 2, -1 - np.arange(len(self.labels)), self.groups)
        return assign_folds(self.labels, groups, _INNER_FOLDS)

    def rows(self, chosen: Mask) -> Self:
        return replace(
            self,
            scores=self.scores[chosen],
            seconds=self.seconds[chosen],
            labels=self.labels[chosen],
            groups=self.groups[chosen],
            unlearned=None if self.unlearned is None else self.unlearned[chosen],
        )

    def with_scores(self, scores: Floats) -> Self:
        return replace(self, scores=scores)
