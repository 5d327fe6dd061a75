"""The MODEL argument of a command."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path

from phonolid.errors import PhonolidError
from phonolid.inference.model import Model

log = logging.getLogger(__name__)


def open_model(folder: Path, other_arguments: Sequence[str | Path]) -> Model:
    """The model, or an error that says so if it was given in the place of another argument."""
    if not _holds_a_model(folder):
        misplaced = next(filter(_holds_a_model, other_arguments), None)
        if misplaced:
            raise PhonolidError(f"{folder} is not a model, but {misplaced} is. The model comes first.")
    model = Model.load(folder)
    if model.no_better_than_chance:
        log.warning("%s did no better than chance on held-out speech, so its answers are guesses", folder)
    return model


def _holds_a_model(folder: str | Path) -> bool:
    return os.path.exists(Path(folder, "model.npz"))
