"""What an extractor and its settings provide."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Literal, NamedTuple

from phonolid.core.kinds import Kind
from phonolid.core.records import Floats, Ints
from phonolid.core.statistics import Statistics
from phonolid.features.frame_format import FrameFormat
from phonolid.phonotactics.recognisers.recogniser import Recogniser

# Enough for a background model, however much speech there is.
USUAL_SAMPLE_MINUTES = 90


class Extractor(Kind):
    """An extractor, as a model stores it."""

    @abstractmethod
    def apply(self, features: Iterable[Floats], frame_format: FrameFormat) -> Statistics:
        """A row of statistics for each segment's frames. The rows of a recording's pieces must add up to its own."""


class ParentStatistics(NamedTuple):
    """An earlier extractor, and its statistics of the training speech with the number of each row's class."""

    extractor: Extractor
    statistics: Statistics
    labels: Ints
    classes: Sequence[str]


@dataclass(frozen=True)
class ExtractorData:
    """What an extractor is fitted on. It has a `recogniser` if its system runs on recognisers."""

    sample: Iterable[Floats] = ()
    recogniser: Recogniser | None = None
    parent: ParentStatistics | None = None


class ExtractorSettings(Kind):
    """The settings of an extractor, which also say what its `fit` needs."""

    # The rule of the recipe that fits it.
    rule: ClassVar[Literal["bank", "ubm"]] = "ubm"

    @abstractmethod
    def fit(self, data: ExtractorData) -> Extractor:
        """The extractor with these settings."""

    @property
    def sample_minutes(self) -> float:
        """How much of the training speech it wants the frames of, as `data.sample`."""
        return 0

    def files(self) -> list[Path]:
        """The files that it reads. When one changes, it is made again."""
        return []

    def parent(self) -> ExtractorSettings | None:
        """The extractor whose statistics it wants, as `data.parent`."""
        return None

    @property
    def memorises(self) -> bool:
        """Whether it can remember single training segments. If so, those that calibrate it are kept from it."""
        return False

    @property
    def label(self) -> str:
        """What names its output folders."""
        return self.kind
