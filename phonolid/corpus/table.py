"""Tables with a header, as editors and spreadsheets save them."""

import csv
import io
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phonolid.core.files import read_text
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
    lines = io.StringIO(read_text(path)).readlines()
    if not (header := _find_header(lines, required)):
        raise PhonolidError(
            f"{path}:1: no header line names the columns {' and '.join(required)}, "
            "separated by tabs, commas or semicolons"
        )
    above, separator = header
    # A tab-separated table has no quoting, unless its writer quoted even the header.
    rows = _rows(path, lines, above, separator, quoted=separator != "\t" or '"' in lines[above])
    return Table(separator, above + 1, [cell.lower() for cell in rows[0][1]], rows[1:])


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


def _rows(path: Path, lines: list[str], above: int, separator: str, quoted: bool) -> list[tuple[int, list[str]]]:
    quote = '"' if quoted else None
    reader = csv.reader(lines[above:], delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True)
    rows = []
    line = above + 1
    try:
        for cells in reader:
            stripped = [cell.strip() for cell in cells]
            if any(stripped):
                rows.append((line, stripped))
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise PhonolidError(f"{path}:{line}: cannot be split into cells ({error}); check its quotes") from None
    return rows
