"""Which files in an output folder a job wrote. A rerun removes the whole folder, so it must hold no others."""

import json
from collections.abc import Iterable
from pathlib import Path

from phonolid.errors import raise_faults

_LIST = ".written.json"
_SNAKEMAKES_MARK = ".snakemake_timestamp"
_DISPENSABLE = {_LIST, _SNAKEMAKES_MARK, ".DS_Store", "Thumbs.db"}


def list_as_written(folder: Path) -> None:
    """Record in an output folder that its job wrote all the files that it now holds."""
    (folder / _LIST).write_text(json.dumps(sorted(_files(folder))), encoding="ascii")


def refuse_foreign_files(outputs: Iterable[str]) -> None:
    """Stop a run that would remove, with one of these outputs, a file that the recipe did not write."""
    faults = []
    for folder in map(Path, outputs):
        if foreign := sorted(_foreign_files(folder)):
            more = f" and {len(foreign) - 1} more files" if len(foreign) > 1 else ""
            faults.append(
                f"{folder} holds {foreign[0]}{more}, which the recipe did not write. This run would replace "
                "that folder, so move them elsewhere first."
            )
    raise_faults(faults)


def _foreign_files(folder: Path) -> set[str]:
    if (folder / _LIST).is_file():
        return _files(folder) - set(json.loads((folder / _LIST).read_bytes()))
    mark = folder / _SNAKEMAKES_MARK
    if mark.is_file():
        # With no list, all that is known is when Snakemake finished the folder.
        return {name for name in _files(folder) if (folder / name).lstat().st_mtime > mark.stat().st_mtime}
    return _files(folder)


def _files(folder: Path) -> set[str]:
    found = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return {str(path.relative_to(folder)) for path in found if path.name not in _DISPENSABLE}
