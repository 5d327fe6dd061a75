"""The languages that an answer is chosen from, and how likely each is beforehand."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np

from phonolid.core.records import Floats, Mask
from phonolid.core.text import folded
from phonolid.corpus.labels import language_of
from phonolid.errors import OptionError
from phonolid.inference.levels import Level, at_level, default_level, pool_dialects


class Candidates:
    def __init__(
        self, classes: Sequence[str], level: Level | None, languages: Collection[str], priors: Mapping[str, float]
    ) -> None:
        self.level = level or default_level(classes)
        _require_known(languages, sorted({*classes, *map(language_of, classes)}))
        wanted = {folded(name) for name in languages}
        self.allowed: Mask = np.array(
            [not wanted or bool({folded(c), folded(language_of(c))} & wanted) for c in classes]
        )
        self._classes = np.array(classes)
        self.names = sorted({at_level(label, self.level) for label in self._classes[self.allowed].tolist()})
        self._log_priors = np.log(np.maximum(_all_priors(self.names, priors), 1e-300))

    def log_posteriors(self, log_likelihoods: Floats) -> Floats:
        """From the log-likelihoods of classes to the log posteriors of `names`, but for a constant."""
        classes = self._classes[self.allowed].tolist()
        return pool_dialects(log_likelihoods[:, self.allowed], classes, self.level)[1] + self._log_priors

    def contrast(self, name: str) -> Floats:
        """Weights on the classes that set those of `name` against the others."""
        own = np.array([at_level(label, self.level) == name for label in self._classes]) & self.allowed
        others = ~own & self.allowed if len(self.names) > 1 else ~own
        return own / own.sum() - others / max(1, others.sum())


def _require_known(names: Collection[str], valid: Sequence[str]) -> None:
    known = {folded(name) for name in valid}
    if unknown := [name for name in names if folded(name) not in known]:
        raise OptionError(
            f"{', '.join(map(repr, unknown))}: no such language here. The valid ones are {', '.join(valid)}."
        )


def _all_priors(names: Sequence[str], given: Mapping[str, float]) -> Floats:
    """Languages that are not named share what is left. If all are named, the values are proportions."""
    _require_known(given, names)
    by_key = {folded(name): prior for name, prior in given.items()}
    priors = np.array([by_key.get(folded(name), 0.0) for name in names], float)
    unnamed = np.array([folded(name) not in by_key for name in names])
    if not (priors >= 0).all() or not (priors.sum() <= 1 + 1e-9 if unnamed.any() else 0 < priors.sum() < np.inf):
        raise OptionError("Priors are 0 or more, and sum to at most 1 unless every language has one.")
    priors[unnamed] = (1 - priors.sum()) / max(1, unnamed.sum())
    return priors
