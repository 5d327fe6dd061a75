"""Runs a script that writes a corpus's manifest."""

import logging
import subprocess
import sys
from pathlib import Path

from phonolid.errors import PhonolidError
from phonolid.stages.code_digest import code_digest
from phonolid.stages.job import Job
from phonolid.stages.workflow import RECIPE

log = logging.getLogger(__name__)


class MakeCorpus(Job):
    script: str
    options: dict[str, str]

    @property
    def source(self) -> Path:
        return Path(self.script) if self.script.endswith(".py") else RECIPE / "local" / f"{self.script}.py"

    def fingerprint(self) -> str:
        return code_digest(self.source)

    def run(self, out: Path, threads: int) -> None:
        options = [f"--{name}={value}" for name, value in self.options.items()]
        done = subprocess.run(
            [sys.executable, self.source.absolute(), out, *options], capture_output=True, text=True, errors="replace"
        )
        log.info("%s%s", done.stdout, done.stderr)
        if done.returncode or not (out / "manifest.tsv").exists():
            raise PhonolidError(f"{self.source} did not write a manifest.tsv:\n{done.stderr.strip()}")
