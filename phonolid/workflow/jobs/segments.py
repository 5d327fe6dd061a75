"""Checks a manifest against its audio, and cuts the rows of one use into segments."""

import logging
from pathlib import Path
from typing import ClassVar, Literal

from phonolid.core.files import digest, file_stamp
from phonolid.corpus.cutting import Cutting, make_segments
from phonolid.corpus.data import read_data
from phonolid.corpus.labels import quoted, within
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import write_segments
from phonolid.errors import PhonolidError, raise_faults
from phonolid.workflow.job import Job

log = logging.getLogger(__name__)

Use = Literal["train", "test", "transcribed"]

_SPLITS = {"train": ("train", "dev"), "test": ("test",), "transcribed": ("train",)}


class MakeSegments(Job):
    # Not a path, and so not an input: a change to rows of another use must rerun nothing.
    data: str
    made_by_script: Path | None
    channel: int | None
    collection: str
    languages: tuple[str, ...]
    use: Use
    cutting: Cutting | None
    test_cuts: tuple[float, ...]
    most_threads: ClassVar[int] = 8

    def _rows(self) -> list[Row]:
        """The manifest's rows that serve this use."""
        rows = [row for row in read_data(Path(self.data), self.channel) if row.split in (None, *_SPLITS[self.use])]
        if not rows:
            raise PhonolidError(f"{self.data}: no row has the split {_SPLITS[self.use][0]}")
        unlisted = (row for row in rows if self.languages and not within(row.language, self.languages))
        valid = ", ".join(self.languages)
        raise_faults([f"{row.origin}: the language {row.language!r} is not one of {valid}" for row in unlisted])
        return [row.model_copy(update={"collection": self.collection}) for row in rows] if self.collection else rows

    def fingerprint(self) -> str:
        if self.made_by_script:
            return ""
        return digest(
            "".join(row.model_dump_json(exclude={"origin"}) + file_stamp(Path(row.path)) for row in self._rows())
        )

    def run(self, out: Path, threads: int) -> None:
        rows = self._rows()
        segments = make_segments(rows, self.cutting, threads, self.test_cuts)
        if not segments:
            raise PhonolidError(f"{self.data}: no recording holds speech")
        without_speech = {row.language for row in rows} - {segment.language for segment in segments}
        if self.cutting and without_speech:
            raise PhonolidError(f"{self.data}: no recording of {quoted(sorted(without_speech))} holds speech")
        write_segments(out, segments)
        log.info("%d rows gave %d segments", len(rows), len(segments))
