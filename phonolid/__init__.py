"""Spoken language identification: `Model.load(folder).identify(path)`."""

from typing import TYPE_CHECKING, Any

from phonolid.errors import PhonolidError

if TYPE_CHECKING:
    from phonolid.model import Model

__all__ = ["Model", "PhonolidError"]


def __getattr__(name: str) -> Any:
    # Imported on demand, so that commands which need no model start at once.
    if name == "Model":
        from phonolid.model import Model

        return Model
    raise AttributeError(name)
