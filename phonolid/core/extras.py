"""The packages that only the recipe needs."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec

from phonolid.errors import MissingExtraError

# One module of each package in the extra `recipe`.
RECIPE_MODULES = (
    "espeakng_loader",
    "jinja2",
    "kaldifst",
    "liblinear",
    "matplotlib",
    "rattler",
    "snakemake",
    "soundfile",
)


def has_recipe() -> bool:
    """Whether the extra `recipe` is installed."""
    return all(map(find_spec, RECIPE_MODULES))


def require_recipe(purpose: str) -> None:
    """Raise MissingExtraError unless the extra `recipe` is installed. `purpose` begins the message."""
    if not has_recipe():
        python = subprocess.list2cmdline([sys.executable]) if os.name == "nt" else shlex.quote(sys.executable)
        raise MissingExtraError(
            f"{purpose} needs phonolid's extra `recipe`, which takes Linux and a C++ compiler. To add it, type\n"
            f'  {python} -m pip install "phonolid[recipe]"'
        )
