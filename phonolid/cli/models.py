"""The MODEL argument of a command."""

import logging
import os
from collections.abc import Sequence

from phonolid.archive.sources import STANDARD_INPUT
from phonolid.core.text import user_path
from phonolid.corpus.folders import recordings_in
from phonolid.errors import PhonolidError
from phonolid.inference import ready
from phonolid.inference.model import Model
from phonolid.inference.model_format import FILES, holds_a_model

log = logging.getLogger(__name__)


def model_and_audio(arguments: Sequence[str]) -> tuple[str, list[str]]:
    """The arguments `[MODEL] AUDIO...` parted. The default model is taken only if the first is surely audio."""
    first, *rest = arguments
    if not ready.is_ready(first) and _is_audio(first):
        _refuse_misplaced_model(first, rest)
        return ready.DEFAULT, [first, *rest]
    if not (ready.is_ready(first) or os.path.exists(user_path(first))):
        _refuse_misplaced_model(first, rest)
        raise PhonolidError(f"{first}: no such model or recording. The shipped models are {' and '.join(ready.NAMES)}.")
    if not rest:
        raise PhonolidError(f"{first}: is or holds no recording. After a model, name the audio.")
    return first, rest


def open_model(name: str, other_arguments: Sequence[str]) -> Model:
    """The model, or an error that says so if it was given in the place of another argument."""
    if not _is_model(name):
        _refuse_misplaced_model(name, other_arguments)
    model = Model.load(name)
    if model.no_better_than_chance:
        log.warning("%s did no better than chance on held-out speech, so its answers are guesses", name)
    return model


def _is_model(argument: str) -> bool:
    return ready.is_ready(argument) or holds_a_model(user_path(argument))


def _is_audio(argument: str) -> bool:
    path = user_path(argument)
    if argument == STANDARD_INPUT:
        return True
    if os.path.isdir(path):
        return not holds_a_model(path) and bool(recordings_in(path))
    return os.path.exists(path) and path.name not in FILES


def _refuse_misplaced_model(first: str, others: Sequence[str]) -> None:
    if misplaced := next(filter(_is_model, others), None):
        raise PhonolidError(f"{first} is not a model, but {misplaced} is. The model comes first.")
