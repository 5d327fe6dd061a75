"""One inventory of IPA phones for all languages, from the symbols that eSpeak's voices and lexicons write."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

from phonolid.corpus.manifest import SILENCE

# Some voices leave eSpeak's own ASCII in their output, and others have letters that only look like the IPA's.
_AS_IPA = str.maketrans(
    {
        "A": "ɑ", "N": "ŋ", "S": "ʃ", "X": "χ", "Z": "ʒ", "g": "ɡ", "ε": "ɛ", "ʦ": "ts", "ᵻ": "ɨ",
        ":": "ː", "`": "ʼ", "#": "\N{COMBINING RING BELOW}", "[": "\N{COMBINING BRIDGE BELOW}",
        "^": "ʲ", "+": "", "\N{COMBINING DOUBLE INVERTED BREVE}": "",
    }
)  # fmt: skip
_RESPELLINGS = (
    ('u"', "ʉ"),
    ("nɡ", "ŋ"),
    (r"(?<=[ptksɕ])h", "ʰ"),
    (r"([ːʲ])\1+", r"\1"),
    # A doubled phone is a long one.
    (r"^(.+)\1$", r"\1ː"),
)
_MARKS = "ːʲʰʼˤᵝ"
# For letters that too few languages have for a model of their own.
_NEAREST = dict(zip("ɱɸʝʏɶɘɞɤɦɬɮɴʀʐʑʕħɗɓɻɽɰɥʍɢʜ", "mfjyœəɜʌhʃʒŋʁʒʒʔhdbɹɾɣjwɡh", strict=True))


def as_ipa(symbol: str) -> str:
    """A phone in the IPA, with each diacritic as a character of its own."""
    phone = unicodedata.normalize("NFD", symbol).replace("c\N{COMBINING CEDILLA}", "ç").translate(_AS_IPA)
    for pattern, replacement in _RESPELLINGS:
        phone = re.sub(pattern, replacement, phone)
    return phone


class Inventory:
    """The `phones` of a recogniser, silence first, in which any other phone can be spelt."""

    def __init__(self, phones: Sequence[str]) -> None:
        self.phones = tuple(phones)
        self._spellings: dict[str, list[int]] = {}

    @classmethod
    def of(cls, symbols: Iterable[str], least: int) -> Inventory:
        """The phones that occur at least so often."""
        counts: Counter[str] = Counter()
        for symbol, count in Counter(symbols).items():
            counts[as_ipa(symbol)] += count
        common = (phone for phone, count in counts.items() if count >= least and _begins_a_phone(phone))
        return cls([SILENCE, *sorted(unicodedata.normalize("NFC", phone) for phone in common if phone != SILENCE)])

    def spell(self, symbol: str) -> list[int]:
        """The numbers of the phones that stand for a symbol. A rare one loses its diacritics, or falls into parts."""
        if symbol not in self._spellings:
            rest, numbers = as_ipa(symbol), []
            while rest:
                stem = max((phone for phone in self._numbers if rest.startswith(phone)), key=len, default=rest[0])
                if (phone := stem if stem in self._numbers else _NEAREST.get(stem)) in self._numbers:
                    numbers.append(self._numbers[phone])
                rest = rest.removeprefix(stem)
            self._spellings[symbol] = numbers
        return self._spellings[symbol]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {as_ipa(phone): number for number, phone in enumerate(self.phones)}


def _begins_a_phone(text: str) -> bool:
    return text[:1].isalpha() and text[0] not in _MARKS
