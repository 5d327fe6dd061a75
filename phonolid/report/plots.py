"""The report's figures, each of which can be written as SVG, as PDF and as a table of its points."""

import io
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from cycler import cycler
from markupsafe import Markup
from matplotlib import rc_context
from matplotlib.figure import Figure
from scipy.special import ndtri, softmax

from phonolid.core.files import write_table
from phonolid.core.records import Floats
from phonolid.evaluation import metrics
from phonolid.evaluation.trials import Trials

# Okabe and Ito's colours, with dashes that survive printing in grey.
_LINES = cycler(
    color=["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"],
    linestyle=["-", "--", "-.", ":"] * 2,
)
MOST_LINES = len(_LINES)
_STYLE: Any = {
    "svg.fonttype": "none",
    # TrueType fonts, since publishers refuse those of Type 3.
    "pdf.fonttype": 42,
    "svg.hashsalt": "phonolid",
    "text.parse_math": False,
    "font.size": 9,
    "axes.prop_cycle": _LINES,
    "axes.grid": True,
    "grid.color": "#e5e5e5",
    "legend.fontsize": 8,
}
_DET_TICKS = (0.1, 0.5, 1, 2, 5, 10, 20, 40, 60, 80)
_DET_POINTS = 400
# Rates of 0 and 1 lie at infinity on a DET plot.
_LEAST_RATE = 1e-5
# The axes start no lower than the best EER divided by this.
_EER_TO_LOWEST_TICK = 20
_CONFIDENCE_BINS, _LEAST_IN_A_BIN = 8, 25
# In steps between values: how far apart a sweep's lines are set, so that their error bars do not hide each other.
_LINE_OFFSET = 0.05
# In points: the font size times the characters that fit along an axis.
_LABEL_ROOM = 380


class Point(NamedTuple):
    """The EER at one value of a swept setting, with its 95 % interval, in per cent."""

    label: str
    eer: float
    low: float
    high: float


class Plot(NamedTuple):
    """A figure of some `kind`, which `draw` puts on its axes. Its `points` have `columns`: line, across and up."""

    kind: str
    title: str
    columns: Sequence[str]
    points: Sequence[Sequence[str | float]]
    draw: Callable[[Any], None]

    def svg(self) -> Markup:
        text = io.StringIO()
        with self._figure() as figure:
            figure.savefig(text, format="svg", metadata=dict.fromkeys(("Creator", "Date", "Format", "Type")))
        return Markup(text.getvalue()[text.getvalue().index("<svg") :])

    def save(self, pdf: Path) -> None:
        """Write the figure, and its points into a `.tsv` of the same name."""
        with self._figure() as figure:
            figure.savefig(pdf, metadata={"CreationDate": None})
        write_table(pdf.with_suffix(".tsv"), self.columns, self.points)

    @contextmanager
    def _figure(self) -> Iterator[Figure]:
        with rc_context(_STYLE), warnings.catch_warnings():
            # A browser draws the text with its own fonts.
            warnings.filterwarnings("ignore", "Glyph")
            figure = Figure((4.1, 3.9))
            figure.subplots_adjust(0.14, 0.13, 0.97, 0.92)
            self.draw(figure.add_subplot(title=self.title, xlabel=self.columns[1], ylabel=self.columns[2]))
            yield figure


def det(title: str, curves: Mapping[str, Trials]) -> Plot:
    """A DET plot, with a curve for each named set of trials."""
    lines = {name: _det_points(trials) for name, trials in curves.items()}
    least = 100 * min(metrics.eer(trials.ratios, trials.truth) for trials in curves.values()) / _EER_TO_LOWEST_TICK
    shown = [tick for tick in _DET_TICKS if tick >= least]

    def draw(axes: Any) -> None:
        for name, points in lines.items():
            axes.plot(*_deviates(points.T / 100), label=name, linewidth=1.3)
        ticks, labels = ndtri(np.array(shown) / 100), [f"{tick:g}" for tick in shown]
        axes.plot(ticks, ticks, "-", color="#bbbbbb", linewidth=0.6)
        axes.set(
            xticks=ticks, yticks=ticks, xticklabels=labels, yticklabels=labels, xlim=ticks[[0, -1]], ylim=ticks[[0, -1]]
        )
        axes.legend()

    return Plot("det", title, ["Line", "False alarms (%)", "Misses (%)"], _rows(lines), draw)


def _det_points(trials: Trials) -> Floats:
    """`[point, 2]`: false alarms and misses in per cent, evenly along the curve however many trials there are."""
    misses, false_alarms = metrics.error_rates(trials.ratios, trials.truth)
    along = _deviates(misses) - _deviates(false_alarms)
    kept = np.unique(np.searchsorted(along, np.linspace(along[0], along[-1], _DET_POINTS))).clip(0, len(along) - 1)
    return 100 * np.column_stack([false_alarms[kept], misses[kept]])


def _deviates(rates: Floats) -> Floats:
    return ndtri(np.clip(rates, _LEAST_RATE, 1 - _LEAST_RATE))


def calibration(title: str, curves: Mapping[str, Trials]) -> Plot:
    """A plot of how often the likeliest target is right, among segments of about the same confidence."""
    lines = {}
    for name, trials in curves.items():
        confidence, right = softmax(trials.log_likelihoods, axis=1).max(axis=1), trials.choices == trials.truth
        bins = np.array_split(np.argsort(confidence), np.clip(len(right) // _LEAST_IN_A_BIN, 1, _CONFIDENCE_BINS))
        lines[name] = 100 * np.array([(confidence[rows].mean(), right[rows].mean()) for rows in bins])

    def draw(axes: Any) -> None:
        for name, points in lines.items():
            axes.plot(*points.T, marker=".", label=name)
        axes.plot([0, 100], [0, 100], "-", color="#bbbbbb", linewidth=0.6)
        axes.legend()

    return Plot("calibration", title, ["Line", "Top probability (%)", "Right (%)"], _rows(lines), draw)


def sweep(title: str, setting: str, lines: Mapping[str, Sequence[Point]], joined: bool) -> Plot:
    """A plot of EERs against a setting's values, with lines between the points if `joined`.

    Values stand evenly apart, in the order of the configuration.
    """

    def draw(axes: Any) -> None:
        for number, (name, points) in enumerate(lines.items()):
            labels, eers, lows, highs = map(np.array, zip(*points, strict=True))
            places = np.arange(len(points)) + _LINE_OFFSET * (number - (len(lines) - 1) / 2)
            spans = np.maximum([eers - lows, highs - eers], 0)
            width = 1.3 if joined else 0.0
            axes.errorbar(places, eers, spans, marker="o", markersize=4, linewidth=width, elinewidth=0.6, label=name)
            characters = sum(len(label) + 1 for label in labels)
            axes.set_xticks(range(len(points)), labels, fontsize=min(9, _LABEL_ROOM / characters))
            axes.set_xlim(-0.4, len(points) - 0.6)
        if len(lines) > 1:
            axes.legend()

    return Plot("eer", title, ["Line", setting, "EER (%), with 95 % interval", "Low", "High"], _rows(lines), draw)


def _rows(lines: Mapping[str, Any]) -> list[list[str | float]]:
    return [[name, *point] for name, points in lines.items() for point in points]
