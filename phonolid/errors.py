"""The one exception that users see as a message and not as a traceback."""

from collections.abc import Sequence

MOST_FAULTS_SHOWN = 30


class PhonolidError(Exception):
    """A fault in the user's data, settings or installation."""


def cause_of(error: Exception, place: str) -> str:
    """The message for whatever went wrong with one file, foreseen or not."""
    return str(error) if isinstance(error, PhonolidError) else f"{place}: failed with {type(error).__name__}: {error}"


def raise_faults(faults: Sequence[str]) -> None:
    """Report all faults at once, so that one round of corrections is enough."""
    if not faults:
        return
    lines = list(faults[:MOST_FAULTS_SHOWN])
    if len(faults) > len(lines):
        lines.append(f"... and {len(faults) - len(lines)} more")
    raise PhonolidError("\n".join(lines))
