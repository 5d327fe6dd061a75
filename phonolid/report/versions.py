"""The versions of the code that made a report."""

import json
import platform
import subprocess
from contextlib import suppress
from importlib.metadata import distribution, version

from phonolid.config.loading import RECIPE
from phonolid.kaldi import install
from phonolid.report.tables import Line, Table

_LIBRARIES = ("phonolid", "snakemake", "numpy", "scipy", "numba", "scikit-learn", "liblinear-official", "onnxruntime")


def versions_table() -> Table:
    versions = {"Commit": commit(), **{name: version(name) for name in _LIBRARIES}}
    versions |= {"Python": platform.python_version(), "Kaldi": install.version()}
    return Table("Versions", ["Part", "Version"], [Line(pair) for pair in versions.items()], text_columns=2)


def commit() -> str:
    """The commit of the checkout, with `-dirty` if its files were edited, or the one that pip installed from."""
    if (RECIPE / ".git").exists():
        with suppress(OSError, subprocess.CalledProcessError):
            command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
            return subprocess.run(command, cwd=RECIPE, capture_output=True, text=True, check=True).stdout.strip()
    origin = json.loads(distribution("phonolid").read_text("direct_url.json") or "{}")
    return origin.get("vcs_info", {}).get("commit_id", "not known")
