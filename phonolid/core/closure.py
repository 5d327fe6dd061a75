"""The transitive closure of a relation."""

from collections.abc import Callable, Iterable


def closure[T](items: Iterable[T], needs: Callable[[T], Iterable[T]]) -> list[T]:
    """The items, what they need, what that needs and so on, breadth first and each once."""
    found = dict.fromkeys(items)
    waiting = list(found)
    # The list grows as it is walked.
    for item in waiting:
        new = [other for other in dict.fromkeys(needs(item)) if other not in found]
        found |= dict.fromkeys(new)
        waiting += new
    return waiting
