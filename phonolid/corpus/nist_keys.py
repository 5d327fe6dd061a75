"""The keys of NIST's evaluations from 1996 to 2007. All labels are brought to the scheme of 2007."""

import difflib
import re
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from phonolid.core.files import read_text
from phonolid.corpus.labels import language_of
from phonolid.corpus.manifest import Row
from phonolid.corpus.separators import BLANKS, find_separator, split_line
from phonolid.errors import PhonolidError, raise_faults

_DURATION = r"(?P<duration>3|10|30)(?:\.0)?"
# The columns of each key, as they stand once joined by single blanks and in lower case.
LAYOUTS = {
    "lre03": rf"(?P<id>\S+) (?P<language>\S+) (?P<call>\S+) (?P<side>[ab])\d {_DURATION} \S+ (?P<gender>\S+) \S+ .+",
    "lre05": rf"(?P<id>\S+) (?P<language>\S+) (?P<dialect>\S+) (?P<call>\S+) (?P<side>[ab]) \S+ {_DURATION} "
    r"(?P<source>\S+) (?P<gender>\S+) \S+ .+",
    "lre05-dev": rf"(?P<id>\S*?{_DURATION}/\S+) (?P<language>\S+) (?P<call>\S+) (?P<side>[12]) \S+",
    "lre07": rf"(?P<id>\S+) (?P<language>\S+) \S+ \S+ \S+ {_DURATION}( .*)?",
    "lre96": r"(?P<id>[0-9a-z]{4}) (?P<language>\S+)",
    # As evaluation sites kept it, in one file, with the call of each segment that is from CallFriend.
    "lre96-calls": rf"(?P<id>[0-9a-z]{{4}}) (?P<language>\S+) {_DURATION}(?: callfriend[, ](?P<number>\d+))?",
}

_UNCHANGED = "arabic arabic.egyptian english farsi french german japanese korean russian spanish tamil vietnamese"
_LABELS = {label: label for label in _UNCHANGED.split()} | {
    "english.am.gen": "english.american.general",
    "english.am.south": "english.american.south",
    "french.canada": "french",
    "hindi": "hindustani.hindi",
    "ie": "english.indian",
    "mandarin": "chinese.mandarin",
    "mandarin.north": "chinese.mandarin.mainland",
    "mandarin.taiwan": "chinese.mandarin.taiwan",
    "spanish.carib": "spanish.caribbean",
    "spanish.highland": "spanish.noncaribbean",
}
# The languages of 2007 whose dialects have tests, from which one under another spelling would drop out unseen.
_DIALECTS_2007 = {
    "chinese": ("cantonese", "mandarin", "mandarin.mainland", "mandarin.taiwan", "min", "wu"),
    "english": ("american", "indian"),
    "hindustani": ("hindi", "urdu"),
    "spanish": ("caribbean", "noncaribbean"),
}
_LABELS |= {
    spelling: f"{language}.{dialect}"
    for language, dialects in _DIALECTS_2007.items()
    for dialect in dialects
    for spelling in (f"{language}.{dialect}", dialect)
}
_DIALECTS_2005 = {"english": ("american", "indian"), "mandarin": ("mainland", "taiwan")}
TARGETS_2007 = sorted({*map(language_of, _LABELS.values()), "bengali", "thai"} - {"french"})
_MOST_TITLE_LINES = 5
_SEPARATORS = (";", ",", BLANKS)
_LEAST_LIKENESS = 0.8


def callfriend_call(language: str, number: str) -> str:
    """One name for a call, whether the corpus or a key speaks of it."""
    return f"cf_{language_of(language)}_{number}"


def read_key(path: Path, layouts: Sequence[str] = tuple(LAYOUTS)) -> list[Row]:
    """The rows of a key in the first of the `layouts` that fits it. They have no `path`.

    A title or a header above them is passed over.
    """
    numbered = enumerate(map(str.strip, read_text(path).lower().split("\n")), start=1)
    lines = [(number, line) for number, line in numbered if line.strip(",") and line[0] not in "#;"]

    def layout_of(cells: Sequence[str]) -> str | None:
        return next((layout for layout in layouts if re.fullmatch(LAYOUTS[layout], _joined(cells))), None)

    for above, (_, line) in enumerate(lines[: _MOST_TITLE_LINES + 1]):
        separator = find_separator(line, _SEPARATORS, layout_of, quoted=True)
        if separator and (layout := layout_of(split_line(line, separator, quoted=True))):
            joined = [(number, _joined(split_line(text, separator, quoted=True))) for number, text in lines[above:]]
            return _rows(path, joined, layout)
    raise PhonolidError(f"{path}:{lines[0][0] if lines else 1}: does not have the columns of {' or '.join(layouts)}")


def _joined(cells: Sequence[str]) -> str:
    """The cells with single blanks between them, however they were aligned, and with "-" for each empty one."""
    return " ".join(" ".join(cell or "-" for cell in cells).split())


def _rows(path: Path, lines: Sequence[tuple[int, str]], layout: str) -> list[Row]:
    rows: dict[str, Row] = {}
    faults = []
    for number, line in lines:
        try:
            if not (columns := re.fullmatch(LAYOUTS[layout], line)):
                raise ValueError(f"does not have the columns of the key of {layout}")
            row = _row(f"{path}:{number}", columns.groupdict(), layout)
            if rows.setdefault(row.id, row) is not row:
                raise ValueError(f"{row.id} stands twice")
        except ValueError as error:
            faults.append(f"{path}:{number}: {error}")
    raise_faults(faults)
    return list(rows.values())


def _row(origin: str, columns: dict[str, str], layout: str) -> Row:
    label = _label(columns["language"], open_set=layout == "lre07")
    if columns.get("dialect") in _DIALECTS_2005.get(columns["language"], ()):
        label += f".{columns['dialect']}"
    call = columns.get("call", "")
    number = columns.get("number")
    if not number and call.startswith("cf_"):
        number = call.removeprefix("cf_")
    if number:
        call = callfriend_call(label, number)
    return Row(
        origin=origin,
        id=PurePosixPath(columns["id"]).name.removesuffix(".sph"),
        path="",
        language=label,
        call=call,
        speaker=f"{call}-{'a' if columns['side'] in 'a1' else 'b'}" if "side" in columns else "",
        gender=columns["gender"] if columns.get("gender") in ("m", "f") else "",
        duration=float(columns["duration"]) if "duration" in columns else None,
        collection="ohsu" if columns.get("source") == "ohsu" else "",
    )


def _label(label: str, open_set: bool) -> str:
    """A key's label in the scheme of 2007. Raises ValueError if it is not known.

    The out-of-set languages of 2007 are not known for sure, so in the open set only a misspelt target is an error.
    """
    if known := _LABELS.get(re.sub(r"[-_]", "", label)):
        return known
    if "." in label and (dialects := _DIALECTS_2007.get(language_of(label))):
        raise ValueError(f"the dialect {label!r} is not known. Those of {language_of(label)} are {', '.join(dialects)}")
    meant = difflib.get_close_matches(language_of(label), TARGETS_2007, n=1, cutoff=_LEAST_LIKENESS)
    if open_set and all(label.split(".")) and meant in ([], [language_of(label)]):
        return label
    raise ValueError(f"the language {label!r} is not known")
