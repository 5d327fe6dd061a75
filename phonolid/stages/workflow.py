"""Where the recipe's files are, how to start it, and what its failed jobs said."""

import fcntl
import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TextIO

from phonolid.errors import PhonolidError
from phonolid.parallel import usable_cores

_PACKAGE = Path(__file__).parents[1]
# In a wheel the recipe lies inside the package, and in a checkout beside it.
RECIPE = _PACKAGE / "recipe" if (_PACKAGE / "recipe").is_dir() else _PACKAGE.parent


def snakemake(targets: Iterable[str | Path], *options: str | Path) -> list[str]:
    return list(map(str, [sys.executable, "-m", "snakemake", *targets, "--snakefile", RECIPE / "Snakefile", *options]))


def config_files(given: Iterable[Path], recipe: Path = RECIPE) -> list[Path]:
    """The layers of the configuration: the recipe's own, the current folder's, and those given."""
    defaults, local = recipe / "config.yaml", Path("config.yaml")
    if not local.exists():
        return [defaults, *given]
    return [local, *given] if local.samefile(defaults) else [defaults, local, *given]


def default_cores() -> int | None:
    """For the default profile, which would otherwise override the `cores` of a profile that the user has chosen."""
    options = {argument.partition("=")[0] for argument in sys.argv}
    return None if "--profile" in options or os.environ.get("SNAKEMAKE_PROFILE") else usable_cores()


def lock_folder() -> TextIO:
    """Unlike Snakemake's own lock, this one ends with the process, so a run that was killed needs no unlocking."""
    file = Path(".snakemake/running").open("w")  # noqa: SIM115 (the lock lasts as long as the file is open)
    try:
        fcntl.lockf(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except (BlockingIOError, PermissionError):
        raise PhonolidError("Another run is at work in this folder.") from None
    return file


def failures(folder: Path, since: float) -> list[str]:
    logs = (path for path in sorted(folder.glob("exp/log/**/*.log")) if path.stat().st_mtime >= since)
    messages = (path.read_text(errors="replace").partition("\nerror: ")[2].strip() for path in logs)
    return [message for message in messages if message]
