"""`phonolid run`: runs an experiment through Snakemake, with one progress bar, and prints its main results."""

import argparse
import re
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from tabulate import tabulate

from phonolid.config.layers import suggestion
from phonolid.config.loading import config_files, load_config
from phonolid.config.outputs import OUTPUTS, PAPERS
from phonolid.core.files import read_written_table
from phonolid.core.progress import StepProgress
from phonolid.core.text import user_path
from phonolid.errors import PhonolidError
from phonolid.workflow.snakemake_command import snakemake

_PROGRESS = re.compile(r"(\d+) of (\d+) steps \(.*\) done")
_ROUTINE = re.compile(
    r"Using (workflow|shell)|Config file|Assuming unrestricted|Building DAG|Provided cores|Rules claiming|Select jobs"
    r"|Execute \d|Finished jobid|Removing temporary|Complete log|Elapsed time|\[\w{3} \w{3} [\d :]+\]$|$"
    r"|Job stats:|job +count$|-+ +-+$|\S+ +\d+$"
)
_COLUMNS = {"segments": "segments", "accuracy": "accuracy %", "eer": "EER %", "cavg": "Cavg %"}


def main(experiment: str, options: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="phonolid run", add_help=False, allow_abbrev=False)
    parser.add_argument("--configfile", "--configfiles", nargs="+", type=user_path, action="extend", default=[])
    given, others = parser.parse_known_args(options)
    names = {option.partition("=")[0] for option in others}
    if not {"--config", "-C", "--directory", "-d"} & names:
        _require_target(experiment, config_files(given.configfile))
    layers = ["--configfile", *given.configfile] if given.configfile else []
    is_dry_run = any(re.fullmatch(r"--dry-?run|-[pqFk]*n[a-zA-Z]*", option) for option in options)
    command = snakemake([experiment], *layers, *others, "--quiet", "host", "reason")
    status = subprocess.call(command) if is_dry_run or "--verbose" in names else _run_briefly([*command, "rules"])
    results = Path("exp", experiment, "results.tsv")
    if not status and results.exists() and not is_dry_run:
        print(_short_table(read_written_table(results)))
        print(f"\nAll results are in {results}. Beside it lie report.html, and each system's model in SYSTEM/model.")
    if not status and (table := Path(OUTPUTS["archive"].format(name=experiment))).exists() and not is_dry_run:
        print(f"The table is in {table}.")
    return status


def _run_briefly(command: Sequence[str]) -> int:
    """Run Snakemake with a bar in the place of its routine lines. Whatever else is said is passed on."""
    with (
        StepProgress("Running") as progress,
        subprocess.Popen(command, stderr=subprocess.PIPE, text=True, errors="replace") as process,
    ):
        for line in process.stderr or ():
            if found := _PROGRESS.match(line):
                progress.reach(int(found[1]), int(found[2]))
            elif not _ROUTINE.match(line):
                progress.write(line, sys.stderr, end="")
    return process.returncode


def _short_table(results: Sequence[dict[str, str]]) -> str:
    """A line for each system and test: all its rows, in the closed set."""
    chosen = (row for row in results if (row["duration"], row["condition"]) == ("all", "closed"))
    lines = [[row["system"], row["test"], *(row[column] for column in _COLUMNS)] for row in chosen]
    return tabulate(
        lines, ["system", "test", *_COLUMNS.values()], floatfmt=".1f", disable_numparse=[0, 1] if lines else []
    )


def _require_target(target: str, files: list[Path]) -> None:
    """Stop at a faulty configuration or an unknown target. Snakemake would name neither line nor experiments."""
    config = load_config(files)
    names = [*config.experiments, *config.archives, PAPERS]
    if "/" not in target and target.partition(".")[0] not in (*names, "help"):
        hint = suggestion(target, names) or "."
        raise PhonolidError(f"`{target}` is not under `experiments`{hint} The targets are {', '.join(names)}.")
