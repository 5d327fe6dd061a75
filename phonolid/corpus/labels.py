"""Language labels. A dotted label, such as `zh.taiwan`, is a dialect."""

from collections import Counter
from collections.abc import Iterable

from phonolid.core.text import composed, folded


def language_of(label: str) -> str:
    return label.partition(".")[0]


def within(label: str, names: Iterable[str]) -> str | None:
    """The longest of the names that the label is, or is a dialect of."""
    return max((name for name in names if f"{folded(label)}.".startswith(f"{folded(name)}.")), key=len, default=None)


def one_spelling(labels: Iterable[str]) -> dict[str, str]:
    """Each label in the spelling that is commonest for it, and for its language, of those that `folded` makes one."""
    counts = Counter(labels)
    spellings: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], len(label), label)):
        language, dot, dialect = composed(label).partition(".")
        language = spellings.setdefault(folded(language), language)
        spellings.setdefault(folded(label), language + dot + dialect)
    return {label: spellings[folded(label)] for label in counts}


def quoted(labels: Iterable[str]) -> str:
    """Labels for a message, in which `it` or `no` must not read as a word."""
    return ", ".join(map(repr, labels))
