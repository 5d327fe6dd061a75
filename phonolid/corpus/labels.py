"""Language labels. A dotted label, such as `zh.taiwan`, is a dialect."""

from collections import Counter
from collections.abc import Iterable


def language_of(label: str) -> str:
    return label.partition(".")[0]


def within(label: str, names: Iterable[str]) -> str | None:
    """The longest of the names that the label is, or is a dialect of."""
    return max(
        (name for name in names if f"{label}.".casefold().startswith(f"{name}.".casefold())), key=len, default=None
    )


def one_spelling(labels: Iterable[str]) -> dict[str, str]:
    """Each label in the letter case that is commonest for it, and for its language."""
    counts = Counter(labels)
    spellings: dict[str, str] = {}
    for label in sorted(counts, key=lambda label: (-counts[label], label)):
        language, dot, dialect = label.partition(".")
        language = spellings.setdefault(language.casefold(), language)
        spellings.setdefault(label.casefold(), language + dot + dialect)
    return {label: spellings[label.casefold()] for label in counts}
