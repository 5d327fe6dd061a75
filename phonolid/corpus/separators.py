"""Splitting the lines of tables whose separator is not known beforehand."""

import csv
from collections.abc import Callable, Iterable

# As a separator, this stands for any run of white space.
BLANKS = " "


def split_line(line: str, separator: str, quoted: bool = False) -> list[str]:
    """The cells of a line, not stripped.

    If `quoted`, it is read as a spreadsheet saves it: a separator within quotes is text, and empty cells at the end
    are dropped. Otherwise, and always between BLANKS, a quote is a character like any other.
    """
    if separator == BLANKS:
        return line.split()
    if quoted:
        return next(csv.reader([line.rstrip(separator)], delimiter=separator))
    return line.split(separator)


def find_separator(
    line: str, separators: Iterable[str], fits: Callable[[list[str]], object], quoted: bool = False
) -> str | None:
    """The first of the separators under which the line's cells pass the test `fits`, or None."""
    return next((separator for separator in separators if fits(split_line(line, separator, quoted))), None)
