"""Runs a script that writes a corpus's manifest."""

import logging
import os
import subprocess
import sys
from functools import cache
from pathlib import Path

from phonolid.config.loading import RECIPE
from phonolid.core.files import stamps_digest
from phonolid.corpus.folders import files_below
from phonolid.errors import PhonolidError
from phonolid.workflow.code_digest import code_digest
from phonolid.workflow.job import Job

log = logging.getLogger(__name__)


class MakeCorpus(Job):
    script: str
    options: dict[str, str]

    @property
    def source(self) -> Path:
        """The script's file."""
        return Path(self.script) if self.script.endswith(".py") else RECIPE / "local" / f"{self.script}.py"

    def places(self) -> list[str]:
        """The files and folders that the script reads, as far as its options show."""
        return [
            value
            for name, value in self.options.items()
            if name in ("folder", "key") or os.path.isfile(value) or ("/" in value and os.path.isdir(value))
        ]

    def refuse_to_overwrite(self, out: Path) -> None:
        """Stop if the script, or anything that it reads, lies in the output folder."""
        for place in (*self.places(), str(self.source)):
            if Path(place).resolve().is_relative_to(out.resolve()):
                raise PhonolidError(
                    f"{place} lies in {out}, where the recipe writes that corpus's manifest and removes all else. "
                    "Move it out of data/corpora."
                )

    def fingerprint(self) -> str:
        return " ".join([code_digest(self.source), *map(_stamp, self.places())])

    def run(self, out: Path, threads: int) -> None:
        options = [f"--{name}={value}" for name, value in self.options.items()]
        done = subprocess.run(
            [sys.executable, self.source.absolute(), out, *options], capture_output=True, text=True, errors="replace"
        )
        log.info("%s%s", done.stdout, done.stderr)
        for line in done.stderr.splitlines():
            if line.startswith("warning: "):
                log.warning("%s", line)
        if done.returncode or not (out / "manifest.tsv").exists():
            raise PhonolidError(f"{self.source} did not write a manifest.tsv:\n{done.stderr.strip()}")


@cache
def _stamp(place: str) -> str:
    """A digest of the name and stamp of a file, or of all the files below a folder."""
    files = files_below(Path(place)) if Path(place).is_dir() else [Path(place)]
    return stamps_digest(files)
