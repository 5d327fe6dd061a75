"""The accuracy of a model on held-out speech, and how far it can be trusted."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import stdtrit

from phonolid.backends.held_out import HeldOut
from phonolid.core.records import Floats, Ints, Mask
from phonolid.evaluation.metrics import forced_choices
from phonolid.inference.levels import at_level, default_level, pool_dialects

_Z_95 = 1.959964
# Below this, a variance is only rounding.
_LEAST_VARIANCE = 1e-12


class HeldOutAccuracy(NamedTuple):
    """The `share` of held-out segments that a model gets right, from 0 to 1, with its 95 % `interval`.

    It `beats_chance` if the interval of the mean recall does, which no guess can raise by favouring a large class.
    `recalls` has the share of each language that has held-out segments.
    """

    share: float
    interval: tuple[float, float]
    beats_chance: bool
    recalls: dict[str, float]

    @classmethod
    def of(cls, log_likelihoods: Floats, rows: HeldOut, classes: Sequence[str]) -> Self:
        """The accuracy of `log_likelihoods[segment, class]`, at the classes' default level."""
        level = default_level(classes)
        names, pooled = pool_dialects(log_likelihoods, classes, level)
        truth = np.array([names.index(at_level(label, level)) for label in classes])[rows.labels]
        right = forced_choices(pooled) == truth
        least_recall, _ = wilson_interval(right, rows.groups, 1 / np.bincount(truth)[truth])
        interval = wilson_interval(right, rows.groups, np.ones(len(right)))
        recalls = {names[number]: float(right[truth == number].mean()) for number in np.unique(truth)}
        return cls(float(right.mean()), interval, least_recall > 1 / len(names), recalls)


def wilson_interval(right: Mask, groups: Ints, weights: Floats) -> tuple[float, float]:
    """The 95 % interval of a weighted share, at the effective number of segments: a speaker's errors go together.

    A bootstrap would give no width where all are right, as they often are by luck among a few speakers.
    """
    weights = weights / weights.sum()
    share = float(weights @ right)
    _, members = np.unique(groups, return_inverse=True)
    speakers = members.max() + 1
    fewest, most = 1 / np.sum(np.bincount(members, weights) ** 2), 1 / np.sum(weights**2)
    variance = np.sum(np.bincount(members, weights * (right - share)) ** 2)
    effective_count = fewest
    if speakers > 1 and variance > _LEAST_VARIANCE:
        # A variance from few speakers is itself unsure.
        inflation = (stdtrit(speakers - 1, 0.975) / _Z_95) ** 2 * speakers / (speakers - 1)
        effective_count = np.clip(share * (1 - share) / (variance * inflation), fewest, most)
    shrinkage = _Z_95**2 / effective_count
    half_width = np.sqrt(shrinkage * max(0, share * (1 - share)) + shrinkage**2 / 4)
    centre = share + shrinkage / 2
    low, high = (centre - half_width) / (1 + shrinkage), (centre + half_width) / (1 + shrinkage)
    return max(0.0, float(low)), min(1.0, float(high))
