"""Users' text: when two spellings are one name, what `~` means, and what a spreadsheet must not run."""

import os
import unicodedata
from functools import lru_cache
from pathlib import Path

_FORMULA_STARTS = ("=", "+", "-", "@", '"')


def composed(text: str) -> str:
    """The text in Unicode's usual form, NFC, with single blanks between its words."""
    return " ".join(unicodedata.normalize("NFC", text).split())


@lru_cache(4096)
def folded(name: str) -> str:
    """A key for a name that ignores letter case, Unicode form, kinds of blank and invisible characters."""
    decomposed = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", name).casefold())
    return composed("".join(character for character in decomposed if unicodedata.category(character) != "Cf"))


def user_path(path: str | os.PathLike[str]) -> Path:
    """The path, with a leading `~` expanded as a shell would have."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (Path.expanduser raises on names such as ~$notes.wav)


def inert_text(text: str) -> str:
    """The text, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def inert_path(path: str) -> str:
    """The same path, behind `./` if a spreadsheet would take it for a formula."""
    return f"./{path}" if path.startswith(_FORMULA_STARTS) else path


def printable(text: str) -> str:
    """The text, or its quoted form if it holds characters that a terminal would act on."""
    return text if text.isprintable() else repr(text)
