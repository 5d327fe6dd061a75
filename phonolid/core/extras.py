"""The packages that only training and the recipe need."""

import os
import shlex
import subprocess
import sys
from importlib.util import find_spec

from phonolid.errors import MissingExtraError

# One module of each package in the extra `recipe`.
RECIPE_MODULES = (
    "espeakng_loader", "jinja2", "kaldi_native_io", "kaldifst", "langcodes", "liblinear", "matplotlib", "rattler",
    "sklearn", "snakemake", "soundfile", "threadpoolctl", "yaml",
)  # fmt: skip


def require_recipe(purpose: str) -> None:
    """Raise MissingExtraError unless the extra `recipe` is installed. `purpose` begins the message."""
    if not all(map(find_spec, RECIPE_MODULES)):
        python = subprocess.list2cmdline([sys.executable]) if os.name == "nt" else shlex.quote(sys.executable)
        raise MissingExtraError(
            f"{purpose} needs phonolid's extra `recipe`, which takes Linux and a C++ compiler. To add it, type\n"
            f'  {python} -m pip install "phonolid[recipe]"'
        )
