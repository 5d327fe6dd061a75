"""The report's tables, as text that the web page and LaTeX both set."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from phonolid.evaluation.metrics import UNDECIDED
from phonolid.evaluation.results import by_language
from phonolid.evaluation.trials import Trials
from phonolid.extractors.bank import Bank
from phonolid.inference.answer import Contribution
from phonolid.inference.explanation import top_ngrams
from phonolid.inference.model import Model

Rows = Sequence[Mapping[str, str]]

_SIGNIFICANCE = 0.05


class Line(NamedTuple):
    """A row of a table. `shades` gives each cell after the first a share of full colour, from 0 to 1."""

    cells: Sequence[str]
    bold: bool = False
    shades: Sequence[float] = ()


class Table(NamedTuple):
    """A table whose first `text_columns` hold words, and the others numbers."""

    title: str
    header: Sequence[str]
    lines: Sequence[Line]
    text_columns: int = 1


def duration_name(duration: str) -> str:
    return "all rows" if duration == "all" else f"{duration} s"


def results_tables(results: Rows, held_out_accuracies: Mapping[str, float]) -> Iterator[Table]:
    """The systems' error rates, for each test, duration and condition."""
    header = ["System", "Accuracy", "EER", "Interval", "Cavg", "Min Cavg", "Cllr", "Held-out accuracy"]
    for title, rows in _by_test(results).items():
        lowest = min(float(row["eer"]) for row in rows)
        lines = []
        for row in rows:
            accuracy, eer, low, high, cavg, least_cavg = (
                _rate(row[column]) for column in ("accuracy", "eer", "eer_low", "eer_high", "cavg", "min_cavg")
            )
            cllr, held_out = f"{float(row['cllr']):.3f}", _rate(100 * held_out_accuracies[row["system"]])
            cells = [row["system"], accuracy, eer, f"{low} to {high}", cavg, least_cavg, cllr, held_out]
            lines.append(Line(cells, bold=float(row["eer"]) == lowest))
        yield Table(f"{title} ({rows[0]['segments']} segments)", header, lines)


def comparison_tables(comparisons: Rows) -> Iterator[Table]:
    """The changes in EER against baselines, for each test, duration and condition."""
    header = ["System", "Baseline", "EER", "Baseline's", "Change", "Interval", "p"]
    for title, rows in _by_test(comparisons).items():
        lines = []
        for row in rows:
            change, low, high = (f"{float(row[column]):+.1f}" for column in ("change", "change_low", "change_high"))
            eers, p = (_rate(row["eer"]), _rate(row["baseline_eer"])), float(row["p"])
            cells = [row["system"], row["baseline"], *eers, change, f"{low} to {high}", f"{p:.3f}"]
            lines.append(Line(cells, bold=p < _SIGNIFICANCE))
        yield Table(title, header, lines, text_columns=2)


def confusion_table(test: str, trials: Trials) -> Table:
    """How often each language was taken for each target."""
    choices = dict(enumerate(trials.targets))
    if UNDECIDED in trials.choices:
        choices[UNDECIDED] = "no speech"
    lines = []
    for label in sorted(set(trials.labels.tolist())):
        counts = np.array([np.sum(trials.choices[trials.labels == label] == choice) for choice in choices])
        lines.append(Line([label, *(str(count or "") for count in counts)], shades=(counts / counts.sum()).tolist()))
    return Table(f"{test}: what each language was taken for", ["Spoken", *choices.values()], lines)


def language_table(test: str, by_duration: Mapping[str, Trials]) -> Table:
    """The errors of each language and dialect, at each of these named durations."""
    cells: dict[str, dict[str, list[str]]] = defaultdict(dict)
    for duration, trials in by_duration.items():
        for result in by_language(trials):
            cells[result.language][duration] = [str(result.segments), _rate(result.errors), _rate(result.eer)]
    header = [name for duration in by_duration for name in (f"Segments, {duration}", "Errors", "EER")]
    lines = [
        Line([language, *(cell for duration in by_duration for cell in found.get(duration, ["", "", ""]))])
        for language, found in cells.items()
    ]
    return Table(f"{test}: by language and dialect", ["Spoken", *header], lines)


def model_tables(model: Model) -> Iterator[Table]:
    """What a model's n-grams and tokenizers are made of, as far as it has them."""

    def listed(contributions: Sequence[Contribution]) -> str:
        return ", ".join(" ".join(contribution.ngram) for contribution in contributions)

    if by_class := top_ngrams(model):
        lines = [Line([language, listed(phones), listed(longer)]) for language, (phones, longer) in by_class.items()]
        yield Table("What speaks most for each language", ["Language", "Phones", "N-grams"], lines, text_columns=3)
    for bank in (extractor for branch in model.branches for extractor in branch.extractors):
        if isinstance(bank, Bank) and (origins := bank.phone_origins()):
            lines = [
                Line([name, ", ".join(f"{origin} {count}" for origin, count in counts.most_common())])
                for name, counts in origins.items()
            ]
            title = f"{bank.recogniser.name}: where each tokenizer's top 50 phones come from"
            yield Table(title, ["Tokenizer", "Recognisers"], lines, text_columns=2)


def _by_test(rows: Rows) -> dict[str, list[Mapping[str, str]]]:
    """The rows of each test, duration and condition, by the title of their table."""
    tables = defaultdict(list)
    for row in rows:
        tables[f"{row['test']}, {duration_name(row['duration'])}, {row['condition']} set"].append(row)
    return tables


def _rate(value: str | float | None) -> str:
    return "" if value in ("", None) else f"{float(value or 0):.1f}"
