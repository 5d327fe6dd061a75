"""Writes OUT/manifest.tsv with the rows of a manifest whose column `source` has one value.

With --dev=test, its `dev` rows are the test and its own test is left out, so that settings can be chosen on them.
--without lists languages to leave out, with spaces between.
"""

from collections.abc import Iterator
from pathlib import Path

from phonolid.corpus.importers.script import run_as_script
from phonolid.corpus.manifest import Row, read_manifest
from phonolid.corpus.table import read_table


def rows_by_source(manifest: Path) -> dict[str, list[Row]]:
    """A manifest's rows, by their `source`."""
    table = read_table(manifest, ["source"])
    by_source: dict[str, list[Row]] = {}
    for (_, cells), row in zip(table.rows, read_manifest(manifest), strict=True):
        by_source.setdefault(cells[table.columns.index("source")], []).append(row)
    return by_source


def import_source(folder: str, manifest: str, source: str, dev: str = "dev", without: str = "") -> Iterator[Row]:
    for row in rows_by_source(Path(folder, manifest))[source]:
        if row.language in without.split():
            continue
        if dev == "dev":
            yield row
        elif row.split == "dev":
            yield row.replaced(split=dev)


if __name__ == "__main__":
    run_as_script(import_source)
