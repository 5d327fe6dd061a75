"""Where the recipe's files are, how to start it, and what its failed jobs said."""

import sys
from collections.abc import Iterable
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]
# In a wheel the recipe lies inside the package, and in a checkout beside it.
RECIPE = _PACKAGE / "recipe" if (_PACKAGE / "recipe").is_dir() else _PACKAGE.parent


def snakemake(targets: Iterable[str | Path], *options: str | Path) -> list[str]:
    return list(map(str, [sys.executable, "-m", "snakemake", *targets, "--snakefile", RECIPE / "Snakefile", *options]))


def failures(folder: Path, since: float) -> list[str]:
    logs = (path for path in sorted(folder.glob("exp/log/**/*.log")) if path.stat().st_mtime >= since)
    messages = (path.read_text(errors="replace").partition("\nerror: ")[2].strip() for path in logs)
    return [message for message in messages if message]
