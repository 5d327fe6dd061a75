"""The kinds of counter."""

from typing import Annotated

from phonolid.core.kinds import Family
from phonolid.core.records import default_kind
from phonolid.phonotactics.counting.protocol import Counter, CounterSettings

COUNTERS = Family(
    {
        "exact": "phonolid.phonotactics.counting.exact",
        "lattice": "phonolid.phonotactics.counting.lattice",
        "best": "phonolid.phonotactics.counting.best",
    }
)

AnyCounter = Annotated[Counter, COUNTERS]
AnyCounterSettings = Annotated[CounterSettings, COUNTERS, default_kind("exact")]
