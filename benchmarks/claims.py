"""Writes the tables of docs/results.md and the README's picture, from the finished experiments of speech.yaml."""

import argparse
import re
from collections.abc import Collection, Iterator
from functools import cache
from pathlib import Path
from typing import Any

import yaml
from tabulate import tabulate

from phonolid.core.files import read_text, read_written_table
from phonolid.evaluation.results import Comparison
from phonolid.evaluation.trials import Trials
from phonolid.extractors.bank import Bank
from phonolid.inference.model import Model
from phonolid.workflow.jobs.results import ScoredTests

HERE = Path(__file__).parent
Table = Iterator[list[str]]


class Findings:
    """The tables, from the results in `exp`. Each public method yields a header and then rows.

    A system is named as `EXPERIMENT/SYSTEM`. Its test is the corpus that the experiment is named after.
    """

    def __init__(self, exp: Path) -> None:
        self.exp = exp

    def claims(self, rows: list[dict[str, str]]) -> Table:
        """Each claim, with the paired test of its system against its baseline."""
        yield ["Claim", "Published", "System against baseline", "EER", "Change (95 % interval)", "Finding"]
        for row in rows:
            system = Path(row["system"])
            baseline = system.with_name(row["against"])
            duration = row.get("duration", "all")
            comparison = Comparison.of(self._trials(system)[duration], self._trials(baseline)[duration])
            if comparison.change_high < 0:
                verdict = "better"
            elif comparison.change_low > 0:
                verdict = "worse"
            else:
                verdict = "no clear difference"
            where = system.parent.name + ("" if duration == "all" else f", {duration} s")
            yield [
                row.get("claim", ""),
                row.get("published", ""),
                f"`{system.name}`, `{row['against']}` ({where})",
                f"{comparison.eer:.1f}, {comparison.baseline_eer:.1f}",
                f"{comparison.change:+.1f} ({comparison.change_low:+.1f} to {comparison.change_high:+.1f})",
                verdict,
            ]

    def results(self, systems: list[str]) -> Table:
        """Each system's error rates on whole segments and on cuts."""
        yield ["System", "Accuracy", "EER (95 % interval)", "Cavg", "Cllr", "EER, 3 s", "EER, 1 s", "Held-out accuracy"]
        for system in map(Path, systems):
            rows = {row["duration"]: row for row in self._rows(system, "results.tsv")}
            accuracy, eer, low, high, cavg = (
                rate(rows["all"][column]) for column in ("accuracy", "eer", "eer_low", "eer_high", "cavg")
            )
            held_out = rate(100 * (Model.load(self.exp / system / "model").held_out_accuracy or 0))
            cuts = (rate(rows[seconds]["eer"]) for seconds in ("3", "1"))
            cllr = f"{float(rows['all']['cllr']):.2f}"
            yield [f"`{system.name}`", accuracy, f"{eer} ({low} to {high})", cavg, cllr, *cuts, held_out]

    def sweeps(self, sweeps: dict[str, str]) -> Table:
        """The EER at each step of these sweeps, which are given by title."""
        yield ["Sweep", "EER (95 % interval) at each value"]
        for title, name in sweeps.items():
            prefix = f"{Path(name).name}-"
            rows = (row for row in self._test_rows(Path(name), "results.tsv") if row["duration"] == "all")
            steps = (
                f"**{row['system'].removeprefix(prefix).replace('_', '.')}**: {rate(row['eer'])} "
                f"({rate(row['eer_low'])} to {rate(row['eer_high'])})"
                for row in rows
                if re.fullmatch(re.escape(prefix) + r"[\d_-]+", row["system"])
            )
            yield [title, "; ".join(steps)]

    def languages(self, systems: list[str]) -> Table:
        """Each system's EER by language."""
        for number, system in enumerate(map(Path, systems)):
            rows = [row for row in self._rows(system, "languages.tsv") if row["duration"] == "all"]
            if not number:
                yield ["EER", *(row["language"] for row in rows)]
            yield [f"`{system.name}`", *(rate(row["eer"]) for row in rows)]

    def origins(self, system: str) -> Table:
        """How many of each tokenizer's top phones come from each member of a merged recogniser."""
        (bank,) = Model.load(self.exp / system / "model").branches[0].extractors
        assert isinstance(bank, Bank)
        origins = bank.phone_origins()
        yield ["Top 50 phones from", *origins]
        for member in dict.fromkeys(bank.recogniser.origins):
            size = bank.recogniser.origins.count(member)
            yield [f"`{member}` ({size} phones)", *(str(counts[member]) for counts in origins.values())]

    def _test_rows(self, system: Path, table: str) -> list[dict[str, str]]:
        return [row for row in read_written_table(self.exp / system.parent / table) if row["test"] == _test(system)]

    def _rows(self, system: Path, table: str) -> list[dict[str, str]]:
        return [row for row in self._test_rows(system, table) if row["system"] == system.name]

    @cache  # noqa: B019 (there is one instance)
    def _trials(self, system: Path) -> dict[str, Trials]:
        scored = ScoredTests(scores={"": {"": (self.exp / system / "scores" / _test(system),)}}, targets=(), level=None)
        return {trials.duration: trials for _, trials in scored.trials("")}


def _test(system: Path) -> str:
    return system.parent.name.partition("-")[0]


def rate(value: str | float) -> str:
    return f"{float(value):.1f}"


def fill_tables(page: Path, listing: Path, findings: Findings, names: Collection[str] = ()) -> None:
    """Write the tables that a YAML file lists between their marks in a page: those of these names, or else all."""
    tables: dict[str, dict[str, Any]] = yaml.load(read_text(listing), yaml.BaseLoader)

    def filled(marked: re.Match[str]) -> str:
        if names and marked[1] not in names:
            return marked[0]
        ((kind, content),) = tables[marked[1]].items()
        header, *rows = getattr(findings, kind)(content)
        table = re.sub(r"-{4,}", "---", re.sub(" +", " ", tabulate(rows, header, "github", disable_numparse=True)))
        return f"<!-- table: {marked[1]} -->\n{table}\n<!-- end -->"

    page.write_text(re.sub(r"(?s)<!-- table: (\S+) -->.*?<!-- end -->", filled, read_text(page)), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--exp", type=Path, default=Path("exp"))
    parser.add_argument("--page", type=Path, default=HERE.parent / "docs/results.md")
    parser.add_argument("--tables", type=Path, default=HERE / "claims.yaml")
    parser.add_argument("--picture", default="cv12", metavar="EXPERIMENT", help="whose DET curves the README shows")
    options = parser.parse_args()
    fill_tables(options.page, options.tables, Findings(options.exp))
    report = read_text(options.exp / options.picture / "report.html")
    picture = report[report.index("<svg") : report.index("</svg>")]
    options.page.with_name("det.svg").write_text(f"{picture}</svg>\n", encoding="utf-8")


if __name__ == "__main__":
    main()
