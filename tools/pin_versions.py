"""Writes constraints.txt: the newest versions that pyproject.toml allows. Run the tests afterwards."""

import json
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
_HEADING = "# The tested versions, which run.sh installs. Written by `./run.sh python -m tools.pin_versions`.\n"


def main() -> None:
    resolve = ["install", "--dry-run", "--ignore-installed", "--quiet", "--report", "-", f"{ROOT}[recipe,serve,dev]"]
    report = json.loads(subprocess.check_output([sys.executable, "-m", "pip", *resolve]))
    versions = {package["metadata"]["name"].lower(): package["metadata"]["version"] for package in report["install"]}
    pins = (f"{name}=={version}\n" for name, version in sorted(versions.items()) if name != "phonolid")
    (ROOT / "constraints.txt").write_text(_HEADING + "".join(pins), encoding="utf-8")


if __name__ == "__main__":
    main()
