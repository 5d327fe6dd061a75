"""What the settings of a back end provide, and back ends that are fitted over other back ends."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np

from phonolid.backends.held_out import HeldOut
from phonolid.backends.kinds import BACKEND_SETTINGS
from phonolid.backends.protocol import Backend
from phonolid.backends.stacked import Stacked
from phonolid.core.kinds import Kind
from phonolid.core.records import Floats, Record, default_kind


class ValidatedBackend(NamedTuple):
    """A back end, and log-likelihoods of the rows that it was fitted on, each from a fit without its group."""

    backend: Backend
    log_likelihoods: Floats


class BackendSettings(Kind):
    """What `backend:` takes."""

    @abstractmethod
    def fit(self, held_out: HeldOut) -> ValidatedBackend:
        """The back end for these held-out scores."""


AnyBackendSettings = Annotated[BackendSettings, BACKEND_SETTINGS, default_kind("logistic")]


class BackendTree(Record):
    """A back end over so many classifiers, which it reads directly or through those of its `members`."""

    settings: AnyBackendSettings
    classifiers: int
    members: tuple[BackendTree, ...] = ()

    def fit(self, held_out: HeldOut, streams: Sequence[int]) -> ValidatedBackend:
        """The whole tree, fitted from its leaves up. `streams` has each classifier's number of score streams."""
        if not self.members:
            return self.settings.fit(held_out)
        fitted, edges = [], [0]
        for member in self.members:
            member_streams, streams = streams[: member.classifiers], streams[member.classifiers :]
            edges.append(edges[-1] + sum(member_streams))
            fitted.append(member.fit(held_out.with_scores(held_out.scores[:, edges[-2] : edges[-1]]), member_streams))
        top = self.settings.fit(held_out.with_scores(np.stack([member.log_likelihoods for member in fitted], axis=1)))
        stacked = Stacked(members=tuple(member.backend for member in fitted), edges=tuple(edges[1:-1]), top=top.backend)
        return ValidatedBackend(stacked, top.log_likelihoods)
