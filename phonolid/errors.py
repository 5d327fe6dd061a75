"""The one exception that users see as a message and not as a traceback."""

from collections.abc import Sequence

MOST_FAULTS_SHOWN = 30


class PhonolidError(Exception):
    """A fault in the user's data, settings or installation."""


def raise_faults(faults: Sequence[str]) -> None:
    """Report all faults at once, so that one round of corrections is enough."""
    if not faults:
        return
    lines = list(faults[:MOST_FAULTS_SHOWN])
    if len(faults) > len(lines):
        lines.append(f"... and {len(faults) - len(lines)} more")
    raise PhonolidError("\n".join(lines))
