"""From the log-likelihoods of classes to those of languages, and on to probabilities and detection ratios."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy.special import softmax

from phonolid.corpus.labels import language_of
from phonolid.records import Floats

Level = Literal["language", "dialect"]

TARGET_PRIOR = 0.5
OUT_OF_SET_PRIOR = 0.2


def default_level(classes: Sequence[str]) -> Level:
    return "dialect" if len(set(map(language_of, classes))) == 1 else "language"


def at_level(label: str, level: Level) -> str:
    return language_of(label) if level == "language" else label


def pool_dialects(log_likelihoods: Floats, classes: Sequence[str], level: Level) -> tuple[list[str], Floats]:
    return pool(log_likelihoods, [at_level(label, level) for label in classes])


def pool(log_likelihoods: Floats, owners: Sequence[str]) -> tuple[list[str], Floats]:
    """The names of the classes' owners, and their log-likelihoods. An owner's classes are equally likely."""
    names = sorted(set(owners))
    return names, np.column_stack([_log_mean(log_likelihoods[:, np.array(owners) == name]) for name in names])


def probabilities(log_likelihoods: Floats) -> Floats:
    return softmax(log_likelihoods, axis=1)


def detection_ratios(targets: Floats, open_set: bool = False, others: Floats | None = None) -> Floats:
    """Each target's log-likelihood ratio against the rest.

    In the open set the rest takes in out-of-set speech, at the prior of Cavg. That is modelled by
    `others`, the trained languages that are not targets, or failing those by the mean target.
    """
    rest = np.column_stack([_log_mean(np.delete(targets, target, axis=1)) for target in range(targets.shape[1])])
    if open_set:
        unknown = _log_mean(others if others is not None and others.shape[1] else targets)
        share = OUT_OF_SET_PRIOR / (1 - TARGET_PRIOR)
        rest = np.logaddexp(rest + np.log1p(-share), unknown[:, None] + np.log(share))
    # Rounding must not turn the even odds of a segment without speech into acceptances.
    return np.round(targets - rest, 12)


def _log_mean(log_likelihoods: Floats) -> Floats:
    return np.logaddexp.reduce(log_likelihoods, axis=1) - np.log(log_likelihoods.shape[1])
