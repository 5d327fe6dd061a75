"""The packages that only the recipe, or the service, needs."""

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
SERVE_MODULES = ("fastapi", "prometheus_client", "python_multipart", "uvicorn", "websockets")


def has_recipe() -> bool:
    """Whether the extra `recipe` is installed."""
    return all(map(find_spec, RECIPE_MODULES))


def require_recipe(purpose: str) -> None:
    """Raise MissingExtraError unless the extra `recipe` is installed. `purpose` begins the message."""
    if not has_recipe():
        raise _missing("recipe", f"{purpose} needs phonolid's extra `recipe`, which takes Linux and a C++ compiler.")


def require_serve() -> None:
    if not all(map(find_spec, SERVE_MODULES)):
        raise _missing("serve", "`phonolid serve` needs phonolid's extra `serve`.")


def _missing(extra: str, cause: str) -> MissingExtraError:
    python = subprocess.list2cmdline([sys.executable]) if os.name == "nt" else shlex.quote(sys.executable)
    return MissingExtraError(f'{cause} To add it, type\n  {python} -m pip install "phonolid[{extra}]"')
