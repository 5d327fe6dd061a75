"""The results tables of the three texts, to be written again with our figures beside the published ones."""

from collections.abc import Iterator
from pathlib import Path
from typing import Literal, Self

import yaml
from tabulate import tabulate

from phonolid.core.files import read_text
from phonolid.core.records import Record
from phonolid.evaluation import metrics
from phonolid.evaluation.results import by_language
from phonolid.evaluation.trials import Trials


class Line(Record):
    """A line of a published table, with its figure for each column.

    `system` is ours that matches it, or None if we cannot build it. `marks` are the letters of its substitutions.
    """

    label: str
    system: str | None = None
    published: tuple[str, ...]
    marks: str = ""
    language: str | None = None


class Table(Record):
    """A published table. A column is an experiment and a nominal duration.

    The measure `reduction` is that of the EER from the line before, in per cent.
    """

    title: str
    columns: tuple[tuple[str, str], ...]
    lines: tuple[Line, ...]
    measure: Literal["eer", "errors", "reduction"] = "eer"
    marks: str = ""


class Published(Record):
    """All the published tables. `substitutions` says, by letter, where our systems depart from the papers'."""

    introduction: str
    substitutions: dict[str, str]
    tables: tuple[Table, ...]

    @classmethod
    def read(cls) -> Self:
        """The tables in `published.yaml`, whose figures stay text, as they were printed."""
        return cls.model_validate(yaml.load(read_text(Path(__file__).with_suffix(".yaml")), yaml.BaseLoader))

    def systems(self) -> dict[str, list[str]]:
        """The systems that each experiment must run."""
        needed: dict[str, dict[str, None]] = {}
        for table in self.tables:
            for experiment, _ in table.columns:
                needed.setdefault(experiment, {}).update({line.system: None for line in table.lines if line.system})
        return {experiment: list(systems) for experiment, systems in needed.items()}

    def as_markdown(self, trials: dict[tuple[str, str, str], Trials]) -> str:
        """All the tables as a Markdown page. `trials` has ours, by experiment, duration and system."""
        parts = ["# The papers' tables", self.introduction]
        for table in self.tables:
            header = ["", *(f"{experiment}, {seconds} s" for experiment, seconds in table.columns), "Substitutions"]
            parts += [f"## {table.title}", tabulate(_rows(table, trials), header, "github", disable_numparse=True)]
        substitutions = [f"- **{mark}**: {text}" for mark, text in self.substitutions.items()]
        parts += ["## Substitutions", "\n".join(substitutions)]
        return "\n\n".join(parts)


def _rows(table: Table, trials: dict[tuple[str, str, str], Trials]) -> Iterator[list[str]]:
    before: list[float | None] = [None] * len(table.columns)
    for line in table.lines:
        ours = [_figure(trials.get((*column, line.system or "")), line, table) for column in table.columns]
        shown = ours
        if table.measure == "reduction":
            shown = [
                100 * (1 - new / old) if old and new is not None else None
                for old, new in zip(before, ours, strict=True)
            ]
        texts = ["-" if figure is None else f"{figure:.2f}" for figure in shown]
        cells = [f"{text} ({published})" for text, published in zip(texts, line.published, strict=True)]
        yield [line.label, *cells, " ".join(sorted(table.marks + line.marks))]
        before = ours


def _figure(trials: Trials | None, line: Line, table: Table) -> float | None:
    """Our figure for one cell in per cent, or None if we have none."""
    if trials and line.language:
        found = [getattr(result, table.measure) for result in by_language(trials) if result.language == line.language]
        return found[0] if found and found[0] != "" else None
    return 100 * metrics.eer(trials.ratios, trials.truth) if trials else None
