"""What the importers share."""

import argparse
import inspect
import re
import sys
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from phonolid.corpus.manifest import Row, write_manifest
from phonolid.errors import PhonolidError, raise_faults

# A locale's region is otherwise no dialect, and is left out.
_LOCALE_LABELS = {
    "zh-cn": "zh.CN",
    "cmn": "zh.CN",
    "zh-tw": "zh.TW",
    "zh-hk": "yue",
    "fil": "tl",
    "nb": "no",
    "rm-sursilv": "rm.sursilv",
    "rm-vallader": "rm.vallader",
}


def main(rows: Callable[..., Iterable[Row]]) -> None:
    """Write OUT/manifest.tsv from `rows(OUT, **options)`. Its keyword parameters are the options, all text."""
    parser = argparse.ArgumentParser(description=sys.modules[rows.__module__].__doc__)
    parser.formatter_class = argparse.RawDescriptionHelpFormatter
    parser.add_argument("out", type=Path)
    for name, parameter in list(inspect.signature(rows).parameters.items())[1:]:
        parser.add_argument(f"--{name}", required=parameter.default is parameter.empty, default=parameter.default)
    options = parser.parse_args()
    try:
        if not Path(options.folder).is_dir():
            raise PhonolidError(f"{options.folder}: no such folder")
        options.out.mkdir(parents=True, exist_ok=True)
        if not (found := list(rows(**vars(options)))):
            raise PhonolidError(f"{options.folder}: holds nothing to import")
        write_manifest(options.out / "manifest.tsv", found)
    except (PhonolidError, OSError, ValueError) as error:
        sys.exit(str(error))


def warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)


def parts(path: Path, folder: str) -> list[str]:
    """The names of the folders from `folder` itself down to the file, in lower case, as discs vary."""
    return [part.lower() for part in (Path(folder).absolute().name, *path.relative_to(folder).parent.parts)]


def by_stem(paths: Iterable[Path], suffixes: Sequence[str]) -> dict[str, Path]:
    found: dict[str, Path] = {}
    repeats = [
        f"{path}: has the name of {first}"
        for path in paths
        if path.suffix.lower() in suffixes and (first := found.setdefault(path.stem.lower(), path)) != path
    ]
    raise_faults(repeats)
    return found


def locales(folder: str, inner: str, wanted: str) -> list[Path]:
    """The folders that hold one named `inner`: `folder` itself, or those up to two levels below it."""
    root = Path(folder).absolute()
    found = {
        own.parent.name.lower(): own.parent for up in ("", "*/", "*/*/") for own in sorted(root.glob(f"{up}{inner}/"))
    }
    if not found:
        raise PhonolidError(f"{folder}: holds no folder with `{inner}` in it")
    names = [name.strip().lower() for name in wanted.split(",")] if wanted else list(found)
    raise_faults([f"{folder}: has no {name}; it has {', '.join(found)}" for name in names if name not in found])
    return [found[name] for name in names]


def locale_label(locale: str) -> str:
    """One label for a language whichever corpus names it: its ISO 639-1 code where it has one, and else its 639-3."""
    name = locale.lower().replace("_", "-")
    language = name.partition("-")[0]
    return _LOCALE_LABELS.get(name) or _LOCALE_LABELS.get(language) or language


def unquoted(sentence: str) -> str:
    """The table has no quoting, but some sentences come from CSV, with quotes around them and their own doubled."""
    if '""' in sentence and re.fullmatch(r'"([^"]|"")*"', sentence):
        sentence = sentence[1:-1]
    return sentence.replace('""', '"')
