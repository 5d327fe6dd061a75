"""Languages and their dialects: from the log-likelihoods of classes to those at the level that is asked for."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from phonolid.core.records import Floats
from phonolid.corpus.labels import language_of

Level = Literal["language", "dialect"]


def default_level(classes: Sequence[str]) -> Level:
    """The level of answers unless one is asked for: "dialect" if all classes are of one language, else "language"."""
    return "dialect" if len(set(map(language_of, classes))) == 1 else "language"


def at_level(label: str, level: Level) -> str:
    """The label without its dialect at the level "language", and else as it is."""
    return language_of(label) if level == "language" else label


def pool_dialects(log_likelihoods: Floats, classes: Sequence[str], level: Level) -> tuple[list[str], Floats]:
    """The sorted names at a level, and their log-likelihoods `[segment, name]`, from those of the classes."""
    return pool(log_likelihoods, [at_level(label, level) for label in classes])


def pool(log_likelihoods: Floats, owners: Sequence[str]) -> tuple[list[str], Floats]:
    """The sorted names in `owners`, which has one for each class, and their log-likelihoods `[segment, name]`.

    The classes of one name are equally likely.
    """
    order = np.argsort(owners, kind="stable")
    names, starts, sizes = np.unique(np.take(owners, order), return_index=True, return_counts=True)
    return names.tolist(), np.logaddexp.reduceat(log_likelihoods[:, order], starts, axis=1) - np.log(sizes)


def log_mean_exp(log_likelihoods: Floats) -> Floats:
    """The logarithm of the mean likelihood in each row."""
    return np.logaddexp.reduce(log_likelihoods, axis=1) - np.log(log_likelihoods.shape[1])
