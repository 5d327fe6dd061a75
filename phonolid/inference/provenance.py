"""What a model records of its making."""

import datetime

from phonolid.core.records import Record


class Amount(Record):
    """How much of a language was trained on. `speakers` is None unless every recording had one."""

    minutes: float
    speakers: int | None


class Provenance(Record):
    """The release that trained a model, on which day, as which preset or system of the recipe, and on how much.

    A model of format 1 recorded none of this, so it has only the `version`.
    """

    version: str
    date: datetime.date | None = None
    preset: str | None = None
    system: str | None = None
    languages: dict[str, Amount] = {}
