"""Writes the report's tables as LaTeX, and its figures as PDF with their points."""

import itertools
import re
from pathlib import Path

from phonolid.core.files import write_lines
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.report import Findings

_LONGEST_NAME = 150


class Typeset(Job):
    findings: Findings

    def run(self, out: Path, threads: int) -> None:
        from phonolid.report.latex import latex_lines

        for section, (plots, tables) in self.findings.contents().by_section():
            for table in tables:
                write_lines(_new_file(out, f"{section} {table.title}", ".tex"), latex_lines(table))
            for plot in plots:
                plot.save(_new_file(out, f"{section} {plot.kind} {plot.title}", ".pdf"))


def _new_file(folder: Path, title: str, suffix: str) -> Path:
    """A file that is not yet there, named by a title's words. What is in brackets may change, and is left out."""
    stem = "-".join(re.findall(r"[a-z0-9_]+", re.sub(r"\(.*?\)|'", "", title.lower())))[:_LONGEST_NAME]
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := folder / f"{name}{suffix}").exists())
