"""Language labels. A dotted label, such as `zh.taiwan`, is a dialect."""

from collections import Counter
from collections.abc import Iterable

from phonolid.core.text import composed, folded


def language_of(label: str) -> str:
    """The label without its dialect: `zh` for `zh.taiwan`."""
    return label.partition(".")[0]


def within(label: str, names: Iterable[str]) -> str | None:
    """The longest of the names that the label is, or is a dialect of; None if there is none."""
    return max((name for name in names if f"{folded(label)}.".startswith(f"{folded(name)}.")), key=len, default=None)


def one_spelling(labels: Iterable[str]) -> dict[str, str]:
    """A map from each label to its commonest spelling, among those that `folded` makes equal.

    All the dialects of a language spell it alike.
    """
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
