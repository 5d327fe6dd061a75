"""How Snakemake is started on the recipe."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from phonolid.config.loading import RECIPE
from phonolid.core.parallel import usable_cores


def snakemake(targets: Iterable[str | Path], *options: str | Path) -> list[str]:
    """The command that makes these targets in the current folder."""
    return list(map(str, [sys.executable, "-m", "snakemake", *targets, "--snakefile", RECIPE / "Snakefile", *options]))


def default_cores() -> int | None:
    """The `cores` of the default profile, or None if the user has chosen a profile, whose `cores` must stand."""
    options = {argument.partition("=")[0] for argument in sys.argv}
    return None if "--profile" in options or os.environ.get("SNAKEMAKE_PROFILE") else usable_cores()
