"""Hashes by which a model knows its training recordings and speakers again, without holding their names."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal, Self

import numpy as np

from phonolid.core.files import file_digest
from phonolid.core.records import Array, Ints, Record
from phonolid.core.text import folded
from phonolid.corpus.manifest import Row

Overlap = Literal["recording", "speaker", "call"]


class Fingerprints(Record):
    """Sorted 64-bit hashes: of the contents of each file, and of the name of each speaker and call."""

    recordings: Array
    speakers: Array
    calls: Array

    @classmethod
    def of(cls, rows: Sequence[Row]) -> Self:
        """The fingerprints of these rows. Each file is read in full."""
        return cls(
            recordings=_sorted_hashes(map(file_digest, {Path(row.path) for row in rows})),
            speakers=_sorted_hashes(folded(row.speaker) for row in rows),
            calls=_sorted_hashes(folded(row.call) for row in rows),
        )

    def joined(self, other: Self) -> Self:
        """The fingerprints of both sets of rows."""
        return type(self)(**{kind: np.union1d(hashes, getattr(other, kind)) for kind, hashes in self})

    def overlaps(self, rows: Sequence[Row]) -> list[Overlap | None]:
        """What each row shares with the rows that the fingerprints were taken of, or None."""
        contents = {path: file_digest(Path(path)) for path in {row.path for row in rows}}
        recordings, speakers, calls = (set(hashes.tolist()) for hashes in (self.recordings, self.speakers, self.calls))

        def overlap(row: Row) -> Overlap | None:
            if _hash(contents[row.path]) in recordings:
                return "recording"
            if _hash(folded(row.speaker)) in speakers:
                return "speaker"
            return "call" if _hash(folded(row.call)) in calls else None

        return list(map(overlap, rows))


def _sorted_hashes(texts: Iterable[str]) -> Ints:
    return np.array(sorted(_hash(text) for text in set(texts) if text), np.uint64)


def _hash(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:8])
