"""Tables as LaTeX, in which users' text stays text."""

from collections.abc import Iterator, Sequence

from phonolid.report.tables import Table

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be taken for options of the line break before it.
        "[": "{[}",
        "*": "{*}",
    }
)


def latex_lines(table: Table) -> Iterator[str]:
    """A `tabular` for `\\input`, under a comment with its title. It needs the package booktabs."""
    yield f"% {' '.join(table.title.split())}"
    yield rf"\begin{{tabular}}{{{'l' * table.text_columns}{'r' * (len(table.header) - table.text_columns)}}}"
    yield from (r"\toprule", _row(table.header, bold=False), r"\midrule")
    yield from (_row(line.cells, line.bold) for line in table.lines)
    yield from (r"\bottomrule", r"\end{tabular}")


def _row(cells: Sequence[str], bold: bool) -> str:
    escaped = (" ".join(cell.split()).translate(_ESCAPES) for cell in cells)
    return " & ".join(rf"\textbf{{{cell}}}" if bold else cell for cell in escaped) + r" \\"
