"""What a back end provides."""

from abc import abstractmethod
from typing import Self

import numpy as np

from phonolid.core.kinds import Kind
from phonolid.core.records import Floats, Mask
from phonolid.errors import ModelError


class Backend(Kind):
    """A back end, as a model stores it."""

    @property
    @abstractmethod
    def classes(self) -> int:
        """The number of classes."""

    @abstractmethod
    def apply(self, scores: Floats, seconds: Floats) -> Floats:
        """Log-likelihoods `[segment, class]`, from scores `[segment, stream, class]` and the seconds of speech."""

    @abstractmethod
    def stream_scales(self, seconds: Floats) -> Floats:
        """`[segment, stream]`: what a unit of score adds to a log-likelihood, for explanations."""

    @property
    def heard_classes(self) -> int:
        """The number of classes that every classifier scores. Any further ones were learned from text."""
        return self.classes

    def scales_between(self, contrast: Floats, seconds: float) -> Floats:
        """The `stream_scales` that decide between the classes of a contrast, in so many seconds of speech."""
        return self.stream_scales(np.array([seconds]))[0]

    def with_classes(self, count: int) -> Self:
        """The back end with further classes after its own, so many in all, which it treats as average ones."""
        raise ModelError(f"A {self.kind} back end cannot take new classes without its old speech.")

    def with_streams(self, kept: Mask) -> Self:
        """The back end that reads only these of its score streams."""
        raise ModelError(f"A {self.kind} back end cannot do without any of its classifiers.")
