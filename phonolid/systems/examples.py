"""What classifiers are fitted on."""

from dataclasses import dataclass

from phonolid.records import Ints, Mask
from phonolid.vectors.statistics import Statistics


@dataclass(frozen=True)
class Examples:
    """A row for each segment. Those of one speaker, call or recording share a group."""

    statistics: Statistics
    labels: Ints
    groups: Ints
    female: Mask | None = None
