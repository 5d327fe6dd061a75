"""What the importers of Common Voice and FLEURS share: locales, their labels, and sentences."""

import re
from collections.abc import Sequence
from pathlib import Path

from phonolid.core.randomness import seeded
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


def locale_folders(folder: str, inner: str, wanted: str) -> list[Path]:
    """The folders that hold one named `inner`: `folder` itself, or those up to two levels below it.

    `wanted` names some of them, with commas between, or is empty for all.
    """
    root = Path(folder).absolute()
    locales = [path.parent for depth in ("", "*/", "*/*/") for path in sorted(root.glob(f"{depth}{inner}/"))]
    found = {locale.name.lower(): locale for locale in locales}
    if not found:
        raise PhonolidError(f"{folder}: holds no folder with `{inner}` in it")
    names = [name.strip().lower() for name in wanted.split(",")] if wanted else list(found)
    raise_faults([f"{folder}: has no {name}; it has {', '.join(found)}" for name in names if name not in found])
    return [found[name] for name in names]


def clip_limit(clips: str) -> int | None:
    """The option `clips` as a number, or None if it is empty."""
    if clips and not clips.isdecimal():
        raise PhonolidError(f"`clips` is a number, not {clips!r}")
    return int(clips) if clips else None


def drawn[T](entries: Sequence[T], most: int | None, locale: Path, split: str) -> list[T]:
    """A seeded sample of at most so many of a split's entries, in their order."""
    order = seeded(locale.name + split).permutation(len(entries))
    return [entries[number] for number in sorted(order[:most])]


def locale_label(locale: str) -> str:
    """One label for a language whichever corpus names it: its ISO 639-1 code where it has one, and else its 639-3."""
    name = locale.lower().replace("_", "-")
    language = name.partition("-")[0]
    return _LOCALE_LABELS.get(name) or _LOCALE_LABELS.get(language) or language


def unquoted(sentence: str) -> str:
    """A sentence without CSV's quoting.

    The tables have none, but some sentences come from CSV, with quotes around them and their own doubled.
    """
    if '""' in sentence and re.fullmatch(r'"([^"]|"")*"', sentence):
        sentence = sentence[1:-1]
    return sentence.replace('""', '"')
