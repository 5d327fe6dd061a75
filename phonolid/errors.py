"""The exceptions that users see as a message and not as a traceback."""

from collections.abc import Sequence

MOST_FAULTS_SHOWN = 30


class PhonolidError(Exception):
    """A fault in the user's data, settings or installation. All of phonolid's other errors are kinds of it."""


class AudioError(PhonolidError):
    """A recording is missing or cannot be read, or lacks the channel that was asked for."""


class ModelError(PhonolidError):
    """A model is missing, damaged, or in the format of a later release."""


class OptionError(PhonolidError):
    """An option has a value that cannot be used, such as a language that the model lacks."""


class MissingExtraError(PhonolidError):
    """The work needs packages that are not installed. The message has the command that installs them."""


def cause_of(error: Exception, place: str) -> str:
    """The message for whatever went wrong with one file, foreseen or not."""
    return str(error) if isinstance(error, PhonolidError) else f"{place}: failed with {type(error).__name__}: {error}"


def raise_faults(faults: Sequence[str]) -> None:
    """Raise one error that lists all the faults, if there are any, so that one round of corrections is enough."""
    if not faults:
        return
    lines = list(faults[:MOST_FAULTS_SHOWN])
    if len(faults) > len(lines):
        lines.append(f"... and {len(faults) - len(lines)} more")
    raise PhonolidError("\n".join(lines))
