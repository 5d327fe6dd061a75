"""What the report shows. The template escapes all text."""

import platform
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import jinja2
import numpy as np
from markupsafe import Markup

from phonolid.config.sweeps import Sweep
from phonolid.core.files import read_text
from phonolid.evaluation.metrics import UNDECIDED
from phonolid.evaluation.results import by_language
from phonolid.evaluation.trials import Trials
from phonolid.extractors.bank import Bank
from phonolid.inference.explanation import top_ngrams
from phonolid.inference.model import Model
from phonolid.kaldi import install
from phonolid.report import plots

Rows = Sequence[Mapping[str, str]]

_LIBRARIES = ("phonolid", "snakemake", "numpy", "scipy", "numba", "scikit-learn", "liblinear-official", "onnxruntime")


@dataclass(frozen=True)
class SystemSection:
    """What the report shows of one system. `closed[test][duration]` are its closed-set trials.

    The steps of a sweep of numbers get no `details`: their curve stands for them.
    """

    name: str
    held_out_accuracy: float
    closed: dict[str, dict[str, Trials]]
    details: dict[str, Any] | None

    @classmethod
    def of(cls, name: str, model: Model, trials: Sequence[tuple[str, Trials]], detailed: bool) -> Self:
        """The section of a system, from its model and its trials, each with the name of its test."""
        closed: dict[str, dict[str, Trials]] = defaultdict(dict)
        for test, of_test in trials:
            if of_test.condition == "closed":
                closed[test][of_test.duration] = of_test
        return cls(name, model.held_out_accuracy, dict(closed), _details(model, closed) if detailed else None)


def _details(model: Model, closed: Mapping[str, Mapping[str, Trials]]) -> dict[str, Any]:
    extractors = [extractor for branch in model.branches for extractor in branch.extractors]
    banks = [extractor for extractor in extractors if isinstance(extractor, Bank)]
    return {
        "tests": {test: _test_details(test, by_duration) for test, by_duration in closed.items()},
        "top_ngrams": top_ngrams(model),
        "origins": {bank.recogniser.name: origins for bank in banks if (origins := bank.phone_origins())},
    }


def _test_details(test: str, by_duration: Mapping[str, Trials]) -> dict[str, Any]:
    whole = by_duration["all"]
    named = {_duration_name(duration): trials for duration, trials in by_duration.items()}
    languages: dict[str, dict[str, Any]] = defaultdict(dict)
    for duration, trials in named.items():
        for result in by_language(trials):
            languages[result.language][duration] = result
    labels = sorted(set(whole.labels.tolist()))
    choice_names = dict(enumerate(whole.targets))
    if UNDECIDED in whole.choices:
        choice_names[UNDECIDED] = "no speech"
    return {
        "plots": [plots.det(test, named), plots.calibration(test, named)],
        "durations": list(named),
        "languages": languages,
        "targets": list(choice_names.values()),
        "confusions": {
            label: [int(np.sum(whole.choices[whole.labels == label] == choice)) for choice in choice_names]
            for label in labels
        },
    }


def _duration_name(duration: str) -> str:
    return "all rows" if duration == "all" else f"{duration} s"


def _best_curves(systems: Sequence[SystemSection], results: Rows) -> Iterator[Markup]:
    """A DET plot of the best systems for each test and duration. Systems keep their order, and so their colours."""
    by_name = {system.name: system for system in systems}
    for test, by_duration in systems[0].closed.items():
        rows = (row for row in results if (row["test"], row["duration"], row["condition"]) == (test, "all", "closed"))
        ranked = [row["system"] for row in sorted(rows, key=lambda row: float(row["eer"]))]
        for duration in by_duration:
            curves = {name: by_name[name].closed[test][duration] for name in ranked[: plots.MOST_LINES]}
            yield plots.det(f"{test}, {_duration_name(duration)}", curves)


def _sweep_curves(name: str, sweep: Sweep, results: Rows) -> Iterator[Markup]:
    """The plots of a sweep's EERs.

    The setting with the most values runs across. The others make the lines, or else the durations do.
    """
    across = int(np.argmax([len(set(values)) for values in zip(*sweep.variants.values(), strict=True)]))
    figures: dict[str, dict[str, list[plots.Point]]] = defaultdict(lambda: defaultdict(list))
    for row in results:
        values = sweep.variants.get(row["system"])
        if not values or row["condition"] != "closed":
            continue
        duration, others = _duration_name(row["duration"]), list(zip(sweep.settings, values, strict=True))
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


def _tables(rows: Rows) -> dict[str, list[Mapping[str, str]]]:
    """The rows of each test, duration and condition, by the title of their table."""
    tables = defaultdict(list)
    for row in rows:
        tables[f"{row['test']}, {_duration_name(row['duration'])}, {row['condition']} set"].append(row)
    return tables


def render(
    template: Path,
    experiment: str,
    systems: Sequence[SystemSection],
    results: Rows,
    comparisons: Rows,
    sweeps: Mapping[str, Sweep],
    configuration: str,
) -> str:
    """The report as HTML. `results` and `comparisons` are the rows of the experiment's tables, as text."""
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    return environment.from_string(read_text(template)).render(
        experiment=experiment,
        systems={system.name: system for system in systems},
        tables=_tables(results),
        comparisons=_tables(comparisons),
        best_curves=list(_best_curves(systems, results)),
        most_lines=plots.MOST_LINES,
        sweeps=[figure for name, sweep in sweeps.items() for figure in _sweep_curves(name, sweep, results)],
        configuration=configuration,
        versions={name: version(name) for name in _LIBRARIES}
        | {"Python": platform.python_version(), "Kaldi": install.version()},
    )
