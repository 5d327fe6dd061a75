"""Tables with a header, as editors and spreadsheets save them."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path

from phonolid.core.files import read_lines, read_text
from phonolid.corpus.separators import find_separator
from phonolid.errors import PhonolidError

_SEPARATORS = "\t,;|"
_MOST_LINES_ABOVE_HEADER = 50


@dataclass(frozen=True)
class Table:
    """A table's `columns`, named in lower case, and its `rows`, each a line number counted from 1 and its cells."""

    separator: str
    header_line: int
    columns: list[str]
    rows: list[tuple[int, list[str]]]


def read_table(path: Path, required: Sequence[str]) -> Table:
    """The table in a file. Its header is the first line that names all the `required` columns, in any letter case."""
    table, rows = stream_table(path, read_lines(path), required)
    return replace(table, rows=list(rows))


def stream_table(
    path: Path, lines: Iterator[str], required: Sequence[str]
) -> tuple[Table, Iterator[tuple[int, list[str]]]]:
    """The same from the file's lines: a table with no rows, and those, which are read as they are taken."""
    top = list(islice(lines, _MOST_LINES_ABOVE_HEADER))
    if not (header := _find_header(top, required)):
        raise PhonolidError(
            f"{path}:1: no header line names the column{'s' * (len(required) > 1)} {' and '.join(required)}, "
            "separated by tabs, commas or semicolons"
        )
    above, separator = header
    # A tab-separated table has no quoting, unless its writer quoted even the header.
    rows = _rows(path, chain(top[above:], lines), above, separator, quoted=separator != "\t" or '"' in top[above])
    _, names = next(rows)
    return Table(separator, above + 1, [name.lower() for name in names], []), rows


def has_header(path: Path, required: Sequence[str]) -> bool:
    """Whether a line near the top of the file names all the `required` columns."""
    return bool(_find_header(read_text(path).split("\n"), required))


def _find_header(lines: Sequence[str], required: Sequence[str]) -> tuple[int, str] | None:
    """The number of lines above the header, and its separator."""

    def is_header(cells: list[str]) -> bool:
        return set(required) <= {_unquoted(cell).lower() for cell in cells}

    for above, line in enumerate(lines[:_MOST_LINES_ABOVE_HEADER]):
        if separator := find_separator(line, _SEPARATORS, is_header):
            return above, separator
    return None


def _unquoted(cell: str) -> str:
    return cell.strip().strip('"').strip()


def _rows(
    path: Path, lines: Iterable[str], above: int, separator: str, quoted: bool
) -> Iterator[tuple[int, list[str]]]:
    quote = '"' if quoted else None
    reader = csv.reader(lines, delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for cells in reader:
            stripped = [cell.strip() for cell in cells]
            if any(stripped):
                yield line, stripped
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise PhonolidError(f"{path}:{line}: cannot be split into cells ({error}); check its quotes") from None
