"""The languages that an answer is chosen from, and how likely each is beforehand."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from phonolid.core.records import Floats, Mask
from phonolid.core.text import folded
from phonolid.corpus.labels import language_of
from phonolid.errors import OptionError
from phonolid.inference.levels import Level, at_level, default_level, pool_dialects

# A prior of 0 is raised to this, to keep its logarithm finite.
_LEAST_PRIOR = 1e-300
_ROUNDING = 1e-9


class Candidates:
    """The `names` that an answer may have, sorted, with their priors.

    `allowed` flags the classes among `languages`, or all if none is given. Raises OptionError for an unknown name.
    """

    def __init__(
        self, classes: Sequence[str], level: Level | None, languages: Collection[str], priors: Mapping[str, float]
    ) -> None:
        self.level = level or default_level(classes)
        _require_known(languages, sorted({*classes, *map(language_of, classes)}))
        wanted = {folded(name) for name in languages}
        self.allowed: Mask = np.array(
            [not wanted or bool({folded(label), folded(language_of(label))} & wanted) for label in classes]
        )
        self._classes = np.array(classes)
        self.names = sorted({at_level(label, self.level) for label in self._classes[self.allowed].tolist()})
        self._log_priors = np.log(np.maximum(_all_priors(self.names, priors), _LEAST_PRIOR))

    def log_posteriors(self, log_likelihoods: Floats) -> Floats:
        """`[segment, name]`: the log posteriors, but for a constant, from `log_likelihoods[segment, class]`."""
        classes = self._classes[self.allowed].tolist()
        return pool_dialects(log_likelihoods[:, self.allowed], classes, self.level)[1] + self._log_priors

    def contrast(self, name: str) -> Floats:
        """Weights on the classes that set those of `name` against the others."""
        of_name = np.array([at_level(label, self.level) == name for label in self._classes]) & self.allowed
        others = ~of_name & self.allowed if len(self.names) > 1 else ~of_name
        return of_name / of_name.sum() - others / max(1, others.sum())


def _require_known(names: Collection[str], valid: Sequence[str]) -> None:
    known = {folded(name) for name in valid}
    if unknown := [name for name in names if folded(name) not in known]:
        raise OptionError(
            f"{', '.join(map(repr, unknown))}: no such language here. The valid ones are {', '.join(valid)}."
        )


def _all_priors(names: Sequence[str], given: Mapping[str, float]) -> Floats:
    """The prior of each name. Those not given share what is left; if all are given, the values are proportions."""
    _require_known(given, names)
    by_key = {folded(name): prior for name, prior in given.items()}
    priors = np.array([by_key.get(folded(name), 0.0) for name in names], float)
    unnamed = np.array([folded(name) not in by_key for name in names])
    total = priors.sum()
    total_is_valid = total <= 1 + _ROUNDING if unnamed.any() else 0 < total < np.inf
    if not (priors >= 0).all() or not total_is_valid:
        raise OptionError("Priors are 0 or more, and sum to at most 1 unless every language has one.")
    priors[unnamed] = (1 - total) / max(1, unnamed.sum())
    return priors
