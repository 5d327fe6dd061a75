"""`phonolid run`: runs an experiment through Snakemake, and prints its results."""

import argparse
import re
import subprocess
from pathlib import Path

from tabulate import tabulate

from phonolid.config.layers import suggestion
from phonolid.config.loading import config_files, load_config
from phonolid.config.outputs import PAPERS
from phonolid.core.files import read_text
from phonolid.core.text import user_path
from phonolid.errors import PhonolidError
from phonolid.workflow.snakemake_command import snakemake


def main(experiment: str, options: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="phonolid run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=user_path, action="extend", default=[])
    given, others = parser.parse_known_args(options)
    if not {"--config", "-C", "--directory", "-d"} & {option.partition("=")[0] for option in others}:
        _require_target(experiment, config_files(given.configfile))
    layers = ["--configfile", *given.configfile] if given.configfile else []
    status = subprocess.call(snakemake([experiment], *layers, "--quiet", "host", "reason", *others))
    results = Path("exp", experiment, "results.tsv")
    is_dry_run = any(re.fullmatch(r"--dry-?run|-[pqFk]*n[a-zA-Z]*", option) for option in options)
    if not status and results.exists() and not is_dry_run:
        header, *rows = (line.split("\t") for line in read_text(results).splitlines())
        print(tabulate(rows, header, floatfmt=".2f"))
        print(f"\nThese results are in {results}. Beside it lie report.html, and each system's model in SYSTEM/model.")
    return status


def _require_target(target: str, files: list[Path]) -> None:
    """Stop at a faulty configuration or an unknown target. Snakemake would name neither line nor experiments."""
    names = [*load_config(files).experiments, PAPERS]
    if "/" not in target and target.partition(".")[0] not in (*names, "help"):
        hint = suggestion(target, names) or "."
        raise PhonolidError(f"`{target}` is not under `experiments`{hint} The targets are {', '.join(names)}.")
