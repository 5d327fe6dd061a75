"""What the report shows, whether as a web page or as files for a paper."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

import jinja2
import numpy as np

from phonolid.config.sweeps import Sweep
from phonolid.core.files import read_text
from phonolid.evaluation.trials import Trials
from phonolid.inference.model import Model
from phonolid.report import plots, tables
from phonolid.report.plots import Plot
from phonolid.report.tables import Rows, Table, duration_name
from phonolid.report.versions import versions_table


class Details(NamedTuple):
    """Plots, and the tables that follow them."""

    plots: Sequence[Plot]
    tables: Sequence[Table]


@dataclass(frozen=True)
class SystemSection:
    """What the report shows of one system. `closed[test][duration]` are its closed-set trials.

    The steps of a sweep of numbers get no `details`: their curve stands for them.
    """

    name: str
    held_out_accuracy: float
    closed: dict[str, dict[str, Trials]]
    details: Sequence[Details]

    @classmethod
    def of(cls, name: str, model: Model, trials: Sequence[tuple[str, Trials]], detailed: bool) -> Self:
        """The section of a system, from its model and its trials, each with the name of its test."""
        closed: dict[str, dict[str, Trials]] = defaultdict(dict)
        for test, of_test in trials:
            if of_test.condition == "closed":
                closed[test][of_test.duration] = of_test
        return cls(name, model.held_out_accuracy or 0, dict(closed), list(_details(model, closed)) if detailed else [])


@dataclass(frozen=True)
class Contents:
    """All of an experiment's tables and plots."""

    systems: Sequence[SystemSection]
    results: Sequence[Table]
    comparisons: Sequence[Table]
    best_curves: Sequence[Plot]
    sweeps: Sequence[Plot]
    versions: Table

    @classmethod
    def of(
        cls, systems: Sequence[SystemSection], results: Rows, comparisons: Rows, sweeps: Mapping[str, Sweep]
    ) -> Self:
        """`results` and `comparisons` are the rows of the experiment's tables, as text."""
        return cls(
            systems=systems,
            results=list(tables.results_tables(results, {each.name: each.held_out_accuracy for each in systems})),
            comparisons=list(tables.comparison_tables(comparisons)),
            best_curves=list(_best_curves(systems, results)),
            sweeps=[plot for name, sweep in sweeps.items() for plot in _sweep_curves(name, sweep, results)],
            versions=versions_table(),
        )

    def by_section(self) -> Iterator[tuple[str, Details]]:
        """Everything, under the names of the page's sections and of the systems."""
        yield "results", Details([], self.results)
        yield "comparisons", Details([], self.comparisons)
        yield "best", Details(self.best_curves, [])
        yield "sweep", Details(self.sweeps, [])
        yield from ((f"system {system.name}", details) for system in self.systems for details in system.details)
        yield "", Details([], [self.versions])

    def as_html(self, template: Path, experiment: str, configuration: str) -> str:
        """The web page. The template escapes all text."""
        environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
        return environment.from_string(read_text(template)).render(
            vars(self), experiment=experiment, configuration=configuration, most_lines=plots.MOST_LINES
        )


def _details(model: Model, closed: Mapping[str, Mapping[str, Trials]]) -> Iterator[Details]:
    for test, by_duration in closed.items():
        named = {duration_name(duration): trials for duration, trials in by_duration.items()}
        yield Details(
            [plots.det(test, named), plots.calibration(test, named)],
            [tables.confusion_table(test, by_duration["all"]), tables.language_table(test, named)],
        )
    yield Details([], list(tables.model_tables(model)))


def _best_curves(systems: Sequence[SystemSection], results: Rows) -> Iterator[Plot]:
    """A DET plot of the best systems for each test and duration. Systems keep their order, and so their colours."""
    by_name = {system.name: system for system in systems}
    for test, by_duration in systems[0].closed.items():
        rows = (row for row in results if (row["test"], row["duration"], row["condition"]) == (test, "all", "closed"))
        ranked = [row["system"] for row in sorted(rows, key=lambda row: float(row["eer"]))]
        for duration in by_duration:
            curves = {name: by_name[name].closed[test][duration] for name in ranked[: plots.MOST_LINES]}
            yield plots.det(f"{test}, {duration_name(duration)}", curves)


def _sweep_curves(name: str, sweep: Sweep, results: Rows) -> Iterator[Plot]:
    """The plots of a sweep's EERs.

    The setting with the most values runs across. The others make the lines, or else the durations do.
    """
    across = int(np.argmax([len(set(values)) for values in zip(*sweep.variants.values(), strict=True)]))
    figures: dict[str, dict[str, list[plots.Point]]] = defaultdict(lambda: defaultdict(list))
    for row in results:
        values = sweep.variants.get(row["system"])
        if not values or row["condition"] != "closed":
            continue
        duration, others = duration_name(row["duration"]), list(zip(sweep.settings, values, strict=True))
        del others[across]
        if others:
            title, line = f"{name}, {row['test']}, {duration}", ", ".join(map(" ".join, others))
        else:
            title, line = f"{name}, {row['test']}", duration
        point = plots.Point(values[across], float(row["eer"]), float(row["eer_low"]), float(row["eer_high"]))
        figures[title][line].append(point)
    return (
        plots.sweep(title, sweep.settings[across], lines, sweep.is_numeric(across)) for title, lines in figures.items()
    )
