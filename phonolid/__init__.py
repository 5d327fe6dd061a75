"""Spoken language identification.

>>> import phonolid
>>> phonolid.identify("call.wav")[0].language
'de'
"""

import importlib
from typing import TYPE_CHECKING, Any

from phonolid.api import audit, counts, evaluate, held_out_scores, identify, load, train
from phonolid.errors import AudioError, MissingExtraError, ModelError, OptionError, PhonolidError

if TYPE_CHECKING:
    from phonolid.inference.answer import Answer
    from phonolid.inference.model import Model

__all__ = [
    "Answer",
    "AudioError",
    "MissingExtraError",
    "Model",
    "ModelError",
    "OptionError",
    "PhonolidError",
    "audit",
    "counts",
    "evaluate",
    "held_out_scores",
    "identify",
    "load",
    "train",
]

# Imported on demand, so that commands which need no model start at once.
_MODULES = {"Answer": "phonolid.inference.answer", "Model": "phonolid.inference.model"}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module 'phonolid' has no attribute {name!r}")
    return getattr(importlib.import_module(_MODULES[name]), name)
