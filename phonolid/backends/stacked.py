"""A back end over other back ends."""

from typing import Literal, Self

import numpy as np

from phonolid.backends.kinds import AnyBackend
from phonolid.backends.protocol import Backend
from phonolid.core.records import Floats


class Stacked(Backend):
    """Back ends in two layers: `top` reads the log-likelihoods of the `members` as its score streams.

    Each member reads its own run of the score streams, which part at `edges`.
    """

    kind: Literal["stacked"] = "stacked"
    members: tuple[AnyBackend, ...]
    edges: tuple[int, ...]
    top: AnyBackend

    @property
    def classes(self) -> int:
        return self.top.classes

    def apply(self, scores: Floats, seconds: Floats) -> Floats:
        parts = zip(self.members, np.split(scores, self.edges, axis=1), strict=True)
        return self.top.apply(np.stack([member.apply(streams, seconds) for member, streams in parts], axis=1), seconds)

    def stream_scales(self, seconds: Floats) -> Floats:
        parts = zip(self.members, self.top.stream_scales(seconds).T, strict=True)
        return np.hstack([scale[:, None] * member.stream_scales(seconds) for member, scale in parts])

    def with_classes(self, count: int) -> Self:
        members = tuple(member.with_classes(count) for member in self.members)
        return self.replaced(members=members, top=self.top.with_classes(count))
