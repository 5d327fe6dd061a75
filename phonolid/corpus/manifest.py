"""Manifests: the tables that list recordings and their languages."""

import math
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

from phonolid.audio.recording import Part
from phonolid.core.files import read_lines, write_lines
from phonolid.core.records import Record
from phonolid.core.text import composed, inert_path, user_path
from phonolid.corpus import columns, json_lines
from phonolid.corpus.table import stream_table
from phonolid.errors import PhonolidError, raise_faults

Split = Literal["train", "dev", "test"]

SPLITS: dict[str, Split] = {"train": "train", "dev": "dev", "test": "test"}
# What the `phones` column calls a pause.
SILENCE = "sil"
_CHANNELS = {"a": 0, "b": 1, "left": 0, "right": 1}
# As in Kaldi, an `end` that stands for that of the recording.
_TO_THE_END = -1
_LINES_OF_THE_START = 1000


class Row(Record):
    """A labelled stretch of a recording. What a manifest leaves out is empty or None.

    `origin` says where it is listed, for messages. Times are in seconds, and `duration` is the nominal one of a test.
    """

    origin: str
    id: str
    path: str
    language: str
    speaker: str = ""
    call: str = ""
    split: Split | None = None
    text: str = ""
    phones: str = ""
    gender: str = ""
    collection: str = ""
    channel: int | None = None
    start: float = 0.0
    end: float | None = None
    duration: float | None = None

    @property
    def stretch(self) -> Part:
        return Part(self.channel, self.start, self.end or math.inf)

    @property
    def place(self) -> str:
        """The row's origin and its file, for messages. For a row of a folder those are one."""
        return self.path if self.origin == self.path else f"{self.origin}: {self.path}"


class Listing(NamedTuple):
    """A manifest that is being read. Each of its `entries` is a line's number, with its cells by column or its fault.

    The `required` cells may not be empty. `rough_count` is about the number of entries.
    """

    columns: Sequence[str]
    required: Sequence[str]
    separator: str
    entries: Iterator[tuple[int, dict[str, str] | ValueError]]
    rough_count: int


def is_a_manifest(path: Path) -> bool:
    """Whether a file's name is that of a manifest, and not of a recording."""
    return path.name.lower().removesuffix(".gz").endswith((".tsv", ".csv", ".txt", ".json", ".jsonl", ".ndjson"))


@contextmanager
def open_listing(path: Path, labelled: bool) -> Iterator[Listing]:
    """A table or JSON lines, of which no more than the start is in memory. Raises PhonolidError for a bad header."""
    required = columns.REQUIRED if labelled else ("path",)
    with closing(read_lines(path)) as lines:
        start = list(islice(lines, _LINES_OF_THE_START))
        count = sum(map(bool, map(str.strip, read_lines(path) if len(start) == _LINES_OF_THE_START else start)))
        entries: Iterator[tuple[int, dict[str, str] | ValueError]]
        if "".join(start).lstrip().startswith(("{", "[{", "[\n")):
            entries = (
                (number, _json_cells(line)) for number, line in enumerate(chain(start, lines), 1) if line.strip()
            )
            first = list(islice(entries, _LINES_OF_THE_START))
            names = list(dict.fromkeys(name for _, cells in first if isinstance(cells, dict) for name in cells))
            entries, separator = chain(first, entries), ""
        else:
            table, rows = stream_table(path, chain(start, lines), required)
            # Whether a column holds splits can show only in all of its rows.
            table = replace(table, rows=list(rows) if labelled else [])
            raise_faults([f"{path}:{table.header_line}: {fault}" for fault in columns.header_faults(table, labelled)])
            entries = ((line, _by_column(cells, table.columns)) for line, cells in chain(table.rows, rows))
            names, separator, count = table.columns, table.separator, count - 1
        yield Listing(
            names, [*required, *(["split"] if labelled and "split" in names else [])], separator, entries, count
        )


def read_manifest(path: Path) -> list[Row]:
    """The rows of a manifest. Raises a PhonolidError that lists the faults of all its lines."""
    rows, faults = [], []
    with open_listing(path, labelled=True) as listing:
        for line, cells in listing.entries:
            try:
                rows.append(parse_row(path, line, cells, listing))
            except ValueError as error:
                faults.append(f"{path}:{line}: {error}")
    raise_faults(faults + _repeats(rows))
    if not rows:
        raise PhonolidError(f"{path}:{listing.rough_count + 1}: no rows follow the header")
    return rows


def _json_cells(line: str) -> dict[str, str] | ValueError:
    try:
        return json_lines.cells_of(line)
    except ValueError as error:
        return error


def _by_column(cells: Sequence[str], names: Sequence[str]) -> dict[str, str] | ValueError:
    if any(cells[len(names) :]):
        return ValueError(f"{len(cells)} cells, but the header has {len(names)}")
    return {name: cell for name, cell in zip(names, cells, strict=False) if cell}


def write_manifest(path: Path, rows: Sequence[Row]) -> None:
    """Write the rows as a tab-separated manifest, without the columns that none of them uses.

    Audio below the manifest's folder is named relative to it, and any other by its absolute path.
    """
    folder = path.parent.absolute()
    known = (name for name in Row.model_fields if name in columns.KNOWN)
    header = [name for name in known if any(getattr(row, name) not in (None, "") for row in rows)]

    def line(row: Row) -> str:
        audio = Path(row.path).absolute()
        place = str(audio.relative_to(folder) if audio.is_relative_to(folder) else audio)
        cells = dict(row) | {"path": f"./{place}" if place.startswith("~") else inert_path(place)}
        return "\t".join("" if cells[name] is None else str(cells[name]) for name in header)

    write_lines(path, ["\t".join(header), *map(line, rows)])


def parse_row(path: Path, line: int, cells: dict[str, str] | ValueError, listing: Listing) -> Row:
    """The row of an entry. Raises ValueError for a faulty one. Its labels are checked only if they are required."""
    if isinstance(cells, ValueError):
        raise cells
    used = columns.KNOWN if "language" in listing.required else ("path", "channel", "start", "end")
    given = {name: cell for name, cell in cells.items() if cell and name in used}
    for name in listing.required:
        if name not in given:
            raise ValueError(f"the {name} is empty")
    for name in ("path", "language", "speaker", "id"):
        if re.search(r"[\x00-\x1f]", given.get(name, "")):
            raise ValueError(f"the {name} holds a tab, a line break or another control character")
    if "language" in given and not all(given["language"].split(".")):
        raise ValueError(f"the language {given['language']!r} has nothing on one side of a dot")

    start, end, duration = (_seconds(name, given.get(name), listing.separator) for name in ("start", "end", "duration"))
    start = start or 0.0
    if end == _TO_THE_END:
        end = None
    if start < 0 or (end is not None and end <= start):
        raise ValueError("the start must be 0 or more, and before the end")
    channel = parse_channel(given["channel"]) if "channel" in given else None
    suffix = "" if channel is None else f"-c{channel}"
    if start or end:
        suffix += f"-{start:.3f}-{end or _TO_THE_END:.3f}"
    return Row(
        origin=f"{path}:{line}",
        id=given.get("id", given["path"] + suffix),
        path=str(_audio_path(path, given["path"], from_json=not listing.separator)),
        language=given.get("language", ""),
        split=parse_split(given["split"]) if "split" in given else None,
        channel=channel,
        start=start,
        end=end,
        duration=duration,
        **{name: composed(given[name].replace("\0", " ")) for name in columns.TEXTS if name in given},
    )


def _audio_path(manifest: Path, cell: str, from_json: bool) -> Path:
    """A path from the manifest's folder. lhotse and NeMo also write paths from the folder in which they were run."""
    beside = manifest.parent / user_path(cell)
    return user_path(cell) if from_json and not os.path.exists(beside) and os.path.exists(cell) else beside


def _seconds(name: str, cell: str | None, separator: str) -> float | None:
    if cell is None:
        return None
    if separator != ";" and re.fullmatch(r"[1-9]\d{0,2},\d{3}", cell):
        raise ValueError(f"the {name} {cell!r} is ambiguous: write it with a decimal point and no comma")
    number = cell.replace(",", ".")
    if not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", number) or not math.isfinite(float(number)):
        raise ValueError(f"the {name} {cell!r} is not a number of seconds")
    return float(number)


def parse_split(cell: str) -> Split:
    """The split that a cell names, in any letter case. Raises ValueError for any other text."""
    if cell.lower() not in SPLITS:
        raise ValueError(f"the split {cell!r} is not train, dev or test")
    return SPLITS[cell.lower()]


def parse_channel(cell: str) -> int:
    """A channel counted from 0, from its number or from A, B, left or right. Raises ValueError for any other text."""
    if cell.lower() in _CHANNELS:
        return _CHANNELS[cell.lower()]
    if not (number := re.fullmatch(r"(\d+)([.,]0*)?", cell)):
        raise ValueError(f"the channel {cell!r} is not A, B or a number counted from 0")
    return int(number[1])


def _repeats(rows: list[Row]) -> list[str]:
    """A message for each row that has the audio or the id of an earlier one."""
    first: dict[object, Row] = {}
    faults = []
    for row in rows:
        stretch = (os.path.normpath(row.path), row.channel, row.start, row.end)
        if (earlier := first.setdefault(stretch, row)) is not row:
            faults.append(f"{row.origin}: lists the same audio as {earlier.origin}")
        elif (earlier := first.setdefault(row.id, row)) is not row:
            faults.append(f"{row.origin}: the id {row.id!r} is taken by {earlier.origin}")
    return faults
