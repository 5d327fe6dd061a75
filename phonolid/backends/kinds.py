"""The kinds of back end, and back ends over other back ends."""

from collections.abc import Sequence
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from phonolid.backends.gmm import GmmBackend, GmmPairs
from phonolid.backends.held_out import HeldOut
from phonolid.backends.logistic import Average, Calibration, Logistic
from phonolid.records import Floats, Record, default_kind

BackendSettings = Annotated[Logistic | Average | GmmPairs, Field(discriminator="kind"), default_kind("logistic")]


class Stacked(Record):
    """Each member reads its own run of the score sets, and `top` reads their log-likelihoods."""

    kind: Literal["stacked"] = "stacked"
    members: tuple["Backend", ...]
    edges: tuple[int, ...]
    top: "Backend"

    @property
    def classes(self) -> int:
        return self.top.classes

    def apply(self, scores: Floats, seconds: Floats) -> Floats:
        parts = zip(self.members, np.split(scores, self.edges, axis=1), strict=True)
        return self.top.apply(np.stack([member.apply(own, seconds) for member, own in parts], axis=1), seconds)

    def classifier_scales(self, seconds: Floats) -> Floats:
        parts = zip(self.members, self.top.classifier_scales(seconds).T, strict=True)
        return np.hstack([scale[:, None] * member.classifier_scales(seconds) for member, scale in parts])


Backend = Annotated[Calibration | GmmBackend | Stacked, Field(discriminator="kind")]


class BackendTree(Record):
    """A back end over so many classifiers, which it reads directly or through those of its `members`."""

    settings: BackendSettings
    classifiers: int
    members: tuple["BackendTree", ...] = ()

    def fit(self, held_out: HeldOut, sets: Sequence[int]) -> tuple[Backend, Floats]:
        """Also gives log-likelihoods of those rows that do not flatter. `sets` has each classifier's width."""
        if not self.members:
            return _fit_and_validate(self.settings, held_out)
        own_sets = np.split(np.array(sets), np.cumsum([member.classifiers for member in self.members])[:-1])
        edges = np.cumsum([own.sum() for own in own_sets])[:-1].tolist()
        parts = zip(self.members, own_sets, np.split(held_out.scores, edges, axis=1), strict=True)
        fitted, outputs = zip(
            *(m.fit(held_out.with_scores(scores), own.tolist()) for m, own, scores in parts), strict=True
        )
        alone = self.model_copy(update={"members": ()})
        top, log_likelihoods = alone.fit(held_out.with_scores(np.stack(outputs, axis=1)), ())
        return Stacked(members=fitted, edges=tuple(edges), top=top), log_likelihoods


def _fit_and_validate(settings: Logistic | Average | GmmPairs, held_out: HeldOut) -> tuple[Backend, Floats]:
    if isinstance(settings, GmmPairs):
        return settings.fit_and_validate(held_out)
    folds, validated = held_out.inner_folds(), np.zeros((len(held_out.labels), held_out.classes))
    # Where one speaker is all that was held out, no other can judge the fit.
    for held in (folds == fold for fold in np.unique(folds)):
        calibration = settings.fit(held_out if held.all() else held_out.rows(~held))
        validated[held] = calibration.apply(held_out.scores[held], held_out.seconds[held])
    return settings.fit(held_out), validated
