"""The languages that an answer is chosen from, and how likely each is beforehand."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from phonolid.core.records import Floats, Mask
from phonolid.core.text import folded
from phonolid.corpus.labels import language_of
from phonolid.errors import OptionError
from phonolid.inference.levels import Level, at_level, default_level, pool_dialects

OTHER = "other"
# A prior of 0 is raised to this, to keep its logarithm finite.
_LEAST_PRIOR = 1e-300
_ROUNDING = 1e-9


class Candidates:
    """The `names` that an answer may have, sorted, with their priors.

    `allowed` flags the classes among `languages`, or all if none is given. If `languages` has the word `other`, all
    are allowed, and `is_other` flags the names that it stands for. `priors` take the place of the model's
    `own_log_priors`, which its scores already have. Raises OptionError for an unknown name.
    """

    def __init__(
        self,
        classes: Sequence[str],
        level: Level | None,
        languages: Collection[str],
        priors: Mapping[str, float],
        own_log_priors: Floats | None = None,
    ) -> None:
        self.level = level or default_level(classes)
        known = sorted({*classes, *map(language_of, classes)})
        wanted = {folded(name) for name in languages}
        self.has_other = OTHER in wanted - set(map(folded, known))
        _require_known(languages, [*known, OTHER])
        named = np.array([bool({folded(label), folded(language_of(label))} & wanted) for label in classes])
        self.allowed: Mask = named | (self.has_other or not wanted)
        self._classes = np.array(classes)
        self.names = sorted({at_level(label, self.level) for label in self._classes[self.allowed].tolist()})
        of_named = [at_level(label, self.level) for label in self._classes[named].tolist()]
        self.is_other: Mask = ~np.isin(self.names, of_named) & self.has_other
        in_scores = self._pooled(np.zeros((1, len(classes))) if own_log_priors is None else own_log_priors[None])[0]
        wanted_priors = _all_priors(self.names, priors, np.exp(in_scores))
        self._log_priors = np.log(np.maximum(wanted_priors, _LEAST_PRIOR)) - in_scores

    def log_posteriors(self, log_likelihoods: Floats) -> Floats:
        """`[segment, name]`: the log posteriors, but for a constant, from `log_likelihoods[segment, class]`."""
        return self._pooled(log_likelihoods) + self._log_priors

    def with_priors(self, log_likelihoods: Floats) -> Floats:
        """`[segment, class]`, with the priors that were asked for in the place of the model's own."""
        by_name = dict(zip(self.names, self._log_priors - self._log_priors.mean(), strict=True))
        shifts = np.array([by_name.get(at_level(label, self.level), 0) for label in self._classes.tolist()])
        return log_likelihoods + shifts * log_likelihoods.any(axis=1, keepdims=True)

    def _pooled(self, by_class: Floats) -> Floats:
        return pool_dialects(by_class[:, self.allowed], self._classes[self.allowed].tolist(), self.level)[1]

    def members(self, name: str) -> Floats:
        """Weights on the classes that sum to 1 over those of `name`."""
        of_name = np.array([at_level(label, self.level) == name for label in self._classes]) & self.allowed
        return of_name / of_name.sum()


def parse_languages(text: str) -> list[str]:
    """`A,B` as a list."""
    return [name.strip() for name in text.split(",")]


def parse_priors(text: str) -> dict[str, float]:
    """`A=P,B=Q` as a prior for each language. Raises ValueError for any other text."""
    pairs = [pair.rsplit("=", 1) for pair in text.split(",")]
    return {name.strip(): float(prior) for name, prior in pairs}


def _require_known(names: Collection[str], valid: Sequence[str]) -> None:
    known = {folded(name) for name in valid}
    if unknown := [name for name in names if folded(name) not in known]:
        raise OptionError(
            f"{', '.join(map(repr, unknown))}: no such language here. The valid ones are {', '.join(valid)}."
        )


def _all_priors(names: Sequence[str], given: Mapping[str, float], shares: Floats) -> Floats:
    """The prior of each name. Those not given have these `shares` of what is left. If all are, they are proportions."""
    _require_known(given, names)
    by_key = {folded(name): prior for name, prior in given.items()}
    priors = np.array([by_key.get(folded(name), 0.0) for name in names], float)
    unnamed = np.array([folded(name) not in by_key for name in names])
    total = priors.sum()
    total_is_valid = total <= 1 + _ROUNDING if unnamed.any() else 0 < total < np.inf
    if not (priors >= 0).all() or not total_is_valid:
        raise OptionError("Priors are 0 or more, and sum to at most 1 unless every language has one.")
    priors[unnamed] = (1 - total) * shares[unnamed] / shares[unnamed].sum()
    return priors
