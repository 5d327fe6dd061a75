"""What a model records of its making."""

import datetime
from collections.abc import Sequence
from typing import Self

from phonolid.core.records import Record
from phonolid.core.text import folded
from phonolid.corpus.segments import Segment


class Amount(Record):
    """How much of a language was trained on. `speakers` is None unless every recording had one."""

    minutes: float
    speakers: int | None

    @classmethod
    def of(cls, chunks: Sequence[Segment]) -> Self:
        speakers = {folded(chunk.speaker) for chunk in chunks}
        minutes = round(sum(chunk.end - chunk.start for chunk in chunks) / 60, 2)
        return cls(minutes=minutes, speakers=len(speakers) if all(speakers) else None)

    def plus(self, other: Self) -> Self:
        """Both amounts together, taking their speakers for different people."""
        speakers = None if self.speakers is None or other.speakers is None else self.speakers + other.speakers
        return type(self)(minutes=round(self.minutes + other.minutes, 2), speakers=speakers)


class Provenance(Record):
    """The release that trained a model, on which day, as which preset or system of the recipe, and on how much.

    If speech was added to an earlier model, it `started_from` that, and its held-out accuracy is of the added speech.
    `from_text` has the number of phones in the text of each language that had no recordings.
    A model of format 1 recorded none of this, so it has only the `version`.
    """

    version: str
    date: datetime.date | None = None
    preset: str | None = None
    system: str | None = None
    started_from: str | None = None
    languages: dict[str, Amount] = {}
    from_text: dict[str, int] = {}
