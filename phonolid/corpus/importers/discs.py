"""Finding files on the discs of the LDC's corpora."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from phonolid.errors import raise_faults


def folder_names(path: Path, folder: str) -> list[str]:
    """The names of the folders from `folder` itself down to the file, in lower case, as discs vary."""
    return [part.lower() for part in (Path(folder).absolute().name, *path.relative_to(folder).parent.parts)]


def by_stem(paths: Iterable[Path], suffixes: Sequence[str]) -> dict[str, Path]:
    """The files with one of the suffixes, by their stems in lower case. Two with the same stem are a fault."""
    found: dict[str, Path] = {}
    repeats = []
    for path in paths:
        if path.suffix.lower() in suffixes:
            first = found.setdefault(path.stem.lower(), path)
            if first != path:
                repeats.append(f"{path}: has the name of {first}")
    raise_faults(repeats)
    return found
