"""What a counter and its settings provide."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator

from pydantic import Field, PositiveFloat

from phonolid.core.kinds import Kind
from phonolid.core.records import Floats
from phonolid.phonotactics.counting.search import Search


class Counter(Kind):
    """A way to count n-grams, as a model stores it."""

    @abstractmethod
    def count(self, windows: Iterable[Floats], search: Search) -> Iterator[Floats]:
        """A vector of counts for each matrix of log-likelihoods `[frame, state]`, laid out as `Search` says."""


class CounterSettings(Kind):
    """What `counts:` takes."""

    acoustic_scale: PositiveFloat | None = Field(default=None, description="Default: the recogniser's.")

    @abstractmethod
    def prepare(self) -> Counter:
        """The counter with these settings."""
