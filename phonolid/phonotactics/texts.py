"""From a folder with a plain text for each language to the phones that it would be spoken with."""

import re
import textwrap
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import langcodes
import numpy as np

from phonolid.core.files import read_text
from phonolid.core.parallel import in_processes
from phonolid.core.records import Ints
from phonolid.core.text import composed, folded
from phonolid.corpus.labels import language_of
from phonolid.errors import PhonolidError, raise_faults
from phonolid.phonotactics import espeak
from phonolid.phonotactics.ipa import Inventory
from phonolid.phonotactics.recognisers.transcripts import Word, pronounced, read_lexicon

_FILE_NAME = re.compile(r"(?P<label>.+?)\.(?:(?P<lexicon>(?:lexicon|lex|dict)(?:\.txt)?)|txt)", re.IGNORECASE)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_PIECE_CHARACTERS = 200
# Bigrams are well estimated long before this, so a longer text is sampled.
_MOST_CHARACTERS = 300_000
_MOST_BYTES = 200_000_000
_LEAST_PHONES = 200
_MOST_UNREAD_SHARE = 0.2


class TextFile(NamedTuple):
    label: str
    text: Path
    lexicon: Path | None


class SpokenText(NamedTuple):
    """The numbers of a text's phones in order, and `remarks` on what of it was not used."""

    phones: Ints
    remarks: list[str]


def pronounce_folder(folder: Path, inventory: Inventory, cores: int) -> dict[str, SpokenText]:
    """Each language's text, by its label. The faults of all files are raised together."""
    files = _text_files(folder)

    def if_killed(file: TextFile) -> PhonolidError:
        return PhonolidError(f"{file.text}: eSpeak crashed on this text.")

    outcomes = list(in_processes(partial(_spoken_or_fault, inventory), files, cores, if_killed, may_crash=True))
    raise_faults([str(outcome) for outcome in outcomes if isinstance(outcome, PhonolidError)])
    return {file.label: each for file, each in zip(files, outcomes, strict=True) if isinstance(each, SpokenText)}


def _text_files(folder: Path) -> list[TextFile]:
    if not folder.is_dir():
        raise PhonolidError(f"{folder}: no such folder. It should hold a text for each language, such as de.txt.")
    texts: dict[str, tuple[str, Path]] = {}
    lexicons: dict[str, tuple[str, Path]] = {}
    faults = []
    for path in sorted(folder.iterdir()):
        if path.name.startswith(".") or path.name.lower() in _SYSTEM_FILES:
            continue
        if not (path.is_file() and (name := _FILE_NAME.fullmatch(path.name))):
            faults.append(f"{path}: is neither a plain text, LANGUAGE.txt, nor a lexicon, LANGUAGE.lexicon")
            continue
        label = composed(name["label"])
        _, first = (lexicons if name["lexicon"] else texts).setdefault(folded(label), (label, path))
        if first != path:
            faults.append(f"{path}: is for the same language as {first.name}. Join the two.")
    faults += [
        f"{path}: has no text {label}.txt beside it" for key, (label, path) in lexicons.items() if key not in texts
    ]
    raise_faults(faults)
    if not texts:
        raise PhonolidError(f"{folder}: is empty. It should hold a text for each language, such as de.txt.")
    return [
        TextFile(label, path, lexicons[key][1] if key in lexicons else None) for key, (label, path) in texts.items()
    ]


def _spoken_or_fault(inventory: Inventory, file: TextFile) -> SpokenText | PhonolidError:
    try:
        return _spoken(file, inventory)
    except PhonolidError as error:
        return error


def _spoken(file: TextFile, inventory: Inventory) -> SpokenText:
    voice, lexicon = _voice_for(file.label), _read_ipa_lexicon(file.lexicon, inventory) if file.lexicon else None
    advice = f"Give its words' IPA phones in {file.label}.lexicon, or train it on recordings."
    if not (voice or lexicon):
        raise PhonolidError(
            f"{file.text}: eSpeak has no voice for {file.label!r}, if that is an ISO 639 code. {advice}"
        )
    pieces, remarks = _pieces(file.text, by_word=lexicon is not None)
    phones: list[int] = []
    unread, first_fault = 0, ""
    for line, piece in pieces:
        try:
            words = pronounced(piece, voice, lexicon)
            phones += [number for word in words for phone in word[0] for number in inventory.spell(phone)]
        except PhonolidError as error:
            unread, first_fault = unread + len(piece), first_fault or f"{file.text}:{line}: {error}"
    share = unread / max(1, sum(len(piece) for _, piece in pieces))
    if share > _MOST_UNREAD_SHARE:
        raise PhonolidError(f"{first_fault}. In all, {share:.0%} of the text cannot be pronounced. {advice}")
    if unread:
        remarks.append(f"{first_fault}. In all, {share:.1%} of the text is left out.")
    if len(phones) < _LEAST_PHONES:
        raise PhonolidError(
            f"{file.text}: has only {len(phones)} phones, and a language needs {_LEAST_PHONES} or more."
        )
    return SpokenText(np.array(phones), remarks)


def _voice_for(label: str) -> str | None:
    """The voice for a label, which may be a voice's name, a dialect, a locale or an English name."""
    language = language_of(label)
    names = [re.sub(r"[._]", "-", label), language]
    with suppress(ValueError):
        names.append(langcodes.get(language).language or "")
    with suppress(LookupError):
        if folded((found := langcodes.find(language, "en")).language_name()) == folded(language):
            names.append(found.language or "")
    return next(filter(None, map(espeak.voice_of, names)), None)


def _read_ipa_lexicon(path: Path, inventory: Inventory) -> dict[str, Word]:
    lexicon = read_lexicon(path)
    for word, pronunciations in lexicon.items():
        for phone in pronunciations[0]:
            is_letter = any(character.isalpha() and character not in "ˈˌː" for character in phone)
            if re.search("[A-Z]", phone) or (is_letter and not inventory.spell(phone)):
                raise PhonolidError(
                    f"{path}: {word!r} has the phone {phone!r}, which is no IPA that the recogniser has."
                )
    return lexicon


def _pieces(path: Path, by_word: bool) -> tuple[list[tuple[int, str]], list[str]]:
    """The pieces to pronounce, each with the number of its line, and a remark if they are only a sample."""
    if path.stat().st_size > _MOST_BYTES:
        raise PhonolidError(f"{path}: a text may have {_MOST_BYTES // 10**6} MB at most, and 1 MB is plenty.")
    text = read_text(path)
    stride = 1 + len(text) // _MOST_CHARACTERS
    lines = ((number, line) for number, line in enumerate(text.split("\n"), start=1) if line.strip())
    # Long lines are parted first, so that a sample is even however the text is laid out.
    runs = [
        (number, line[first : first + _MOST_CHARACTERS // 100])
        for number, line in lines
        for first in range(0, len(line), _MOST_CHARACTERS // 100)
    ]
    pieces = [
        (number, piece)
        for number, run in runs[::stride]
        for piece in (composed(run).split() if by_word else textwrap.wrap(composed(run), _PIECE_CHARACTERS))
    ]
    return pieces, [f"{path}: is long, so one part in {stride} is enough."] if stride > 1 else []
