"""What a back end provides."""

from abc import abstractmethod

from phonolid.core.kinds import Kind
from phonolid.core.records import Floats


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
