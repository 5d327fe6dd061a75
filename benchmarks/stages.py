"""The time and peak memory of every rule, system and command, on a small input and on a large one."""

import argparse
import math
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from tabulate import tabulate

from benchmarks.speech import SPEECH, shuffled, write_calls, write_clips
from benchmarks.timing import Cost, logged_cost, measured
from phonolid.config.loading import RECIPE, load_config
from phonolid.corpus.data import read_data
from phonolid.corpus.manifest import write_manifest
from phonolid.workflow.experiment_plan import ancestors
from phonolid.workflow.plan import Plan
from phonolid.workflow.snakemake_command import snakemake

_PHONOLID = (sys.executable, "-m", "phonolid")
_OF_ONE_SYSTEM = ("bank", "ubm", "counts", "classifier", "backend", "scores")


def run_recipe(folder: Path, speech: Path, configfile: Path, hours: float, minutes: float, cores: int) -> Cost:
    """Run the experiment `stages` on so many hours of calls, and return its cost.

    The recognisers that grow learn from a tenth as much transcribed speech.
    """
    write_calls(folder / "calls", speech / "deep4.tsv", hours, minutes)
    books, other = (shuffled(read_data(speech / f"transcribed-{name}.tsv")) for name in ("en_books", "zh"))
    write_manifest(folder / "growing.tsv", books[: math.ceil(len(books) * hours / 10)])
    write_manifest(folder / "fixed.tsv", other[: len(other) // 2])
    return measured(snakemake(["stages"], "--configfile", configfile, "--cores", str(cores)), folder)


def costs_from_logs(folder: Path, configfile: Path) -> dict[str, Cost]:
    """The cost of each rule, and then of each system from its features on. What systems share counts for each."""
    by_output = dict(map(logged_cost, folder.glob("exp/log/**/*.log")))
    plan = Plan(load_config([RECIPE / "config.yaml", configfile]))
    groups = defaultdict(list)
    for output, job in ancestors(plan.jobs, plan.outputs("stages")).items():
        kind = f" {job.model_dump()['settings']['kind']}" if job.step == "recogniser" else ""
        groups[f"rule {job.step}{kind}"].append(by_output[output])
    for scores in plan.outputs("stages", "scores"):
        outputs = [output for output, job in ancestors(plan.jobs, [scores]).items() if job.step in _OF_ONE_SYSTEM]
        groups[f"system {Path(scores).parts[2]}"] = [by_output[output] for output in outputs]
    return {
        name: Cost(sum(cost.seconds for cost in costs), max(cost.megabytes for cost in costs))
        for name, costs in sorted(groups.items())
    }


def show_growth(costs: Mapping[float, Mapping[str, Cost]]) -> None:
    """Print the costs of the small recipe beside those of the large one. `costs` is by hours of calls."""
    (few, small), (many, large) = costs.items()
    rows = [(name, small[name].seconds, cost.seconds, cost.megabytes) for name, cost in large.items()]
    header = ["", f"s, {few:g} h", f"s, {many:g} h", f"MB, {many:g} h"]
    print(tabulate(rows, header, "github", floatfmt=("", ".1f", ".1f", ".0f")), end="\n\n")


def commands(
    folder: Path, speech: Path, recipes: Mapping[float, Path], seconds: int
) -> Iterator[tuple[str, Sequence[str | Path]]]:
    """The title and arguments of each command to measure. `recipes` are the recipes' folders, by hours of calls."""
    small = next(iter(recipes.values()))
    yield "--help", ["--help"]
    for hours, recipe in recipes.items():
        yield f"validate, {hours:g} h of calls", ["validate", recipe / "calls/calls.tsv"]
    audio = {"one clip": (1, 5), f"{seconds:,} files of 1 s": (seconds, 1), f"one file of {seconds:,} s": (1, seconds)}
    for number, shape in enumerate(audio.values()):
        write_clips(folder / f"clips{number}", speech / "wide.tsv", *shape)
    for preset in ("pretrained", "scratch"):
        model = small / f"exp/stages/{preset}/model"
        for number, name in enumerate(audio):
            yield f"identify, {preset}, {name}", ["identify", model, folder / f"clips{number}"]
        yield f"evaluate, {preset}, the test of wide", ["evaluate", model, speech / "wide.tsv"]
    for hours, recipe in recipes.items():
        yield (
            f"score, the test of {hours:g} h",
            ["score", recipe / "calls/calls.tsv", recipe / "exp/stages/trials/ppr.calls.txt"],
        )


def show_commands(folder: Path, speech: Path, recipes: Mapping[float, Path], seconds: int) -> None:
    """Print the cost of each command on one core and on two."""
    rows = []
    for name, arguments in commands(folder, speech, recipes, seconds):
        one, two = (measured([*_PHONOLID, *arguments], folder, cores) for cores in (1, 2))
        rows.append((name, one.seconds, two.seconds, one.seconds / two.seconds, one.megabytes))
    header = ["", "s, one core", "s, two cores", "ratio", "MB, one core"]
    print(tabulate(rows, header, "github", floatfmt=("", ".2f", ".2f", ".2f", ".0f")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, default=SPEECH)
    parser.add_argument("--work", type=Path, default=Path("exp/stages-benchmark"), help="what is done there is kept")
    parser.add_argument("--hours", type=float, nargs=2, default=[1, 10], help="of two-channel calls")
    parser.add_argument("--call-minutes", type=float, default=2)
    parser.add_argument("--identify-seconds", type=int, default=3600, help="of the audio for each run of identify")
    parser.add_argument("--configfile", type=Path, default=Path(__file__).with_suffix(".yaml"))
    parser.add_argument(
        "--parts", nargs="+", choices=["recipe", "commands", "cores"], default=["recipe", "commands", "cores"]
    )
    options = parser.parse_args()
    work, speech, configfile = options.work.absolute(), options.speech.absolute(), options.configfile.absolute()
    recipes = {hours: work / f"{hours:g}h" for hours in options.hours}
    if "recipe" in options.parts:
        for hours, folder in recipes.items():
            run_recipe(folder, speech, configfile, hours, options.call_minutes, 2)
        show_growth({hours: costs_from_logs(folder, configfile) for hours, folder in recipes.items()})
    if "commands" in options.parts:
        show_commands(work, speech, recipes, options.identify_seconds)
    if "cores" in options.parts:
        seconds = []
        for cores in (1, 2):
            shutil.rmtree(work / "cores", ignore_errors=True)
            cost = run_recipe(work / "cores", speech, configfile, options.hours[0], options.call_minutes, cores)
            seconds.append(cost.seconds)
        print(f"\nThe small recipe: {seconds[0]:.0f} s on one core, {seconds[0] / seconds[1]:.2f} times that on two")


if __name__ == "__main__":
    main()
