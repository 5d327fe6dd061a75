"""Training on top of a ready model that has never heard the speech: `unknown`, and new languages by `train --from`.

The recipe refits the ready model without ten languages, and without the Common Voice speech of cv12's sixteen.
"""

import argparse
import subprocess
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import yaml
from tabulate import tabulate

from benchmarks.by_source import rows_by_source
from benchmarks.speech import SPEECH, non_speech_paths, read_clip, shuffled
from phonolid import Answer, Model
from phonolid.config.loading import RECIPE, load_config
from phonolid.core.parallel import in_threads, usable_cores
from phonolid.corpus.manifest import Row, read_manifest, write_manifest
from phonolid.workflow.presets import Method
from phonolid.workflow.snakemake_command import snakemake
from phonolid.workflow.training import train_model

_CONFIGFILES = [RECIPE / "presets/ready.yaml", RECIPE / "benchmarks/world.yaml"]
# Whisper has none of these.
_NEW_LANGUAGES = ["cnh", "cv", "dv", "eo", "fy", "ga", "kab", "ky", "lg", "rw"]

Line = tuple[str, int, float]


def refitted(speech: Path, new_languages: Sequence[str]) -> str:
    """The folder of the refitted ready model, which is made if it is not there."""
    model = Path("exp/refitted/ready/model")
    if not model.exists():
        sixteen = {row.language for name in ("cv12", "cv12-outofset") for row in test_rows(speech / f"{name}.tsv")}
        left_out = {"fleurs": {*new_languages}, "common-voice": {*new_languages, *sixteen}}
        corpora = {name: {"options": {"without": " ".join(sorted(codes))}} for name, codes in left_out.items()}
        experiment = load_config(_CONFIGFILES).experiments["world"].model_dump(mode="json", exclude_unset=True)
        settings = {"folders": {"speech": str(speech)}, "corpora": corpora, "experiments": {"refitted": experiment}}
        configfile = Path("exp/refitted.yaml")
        configfile.write_text(yaml.safe_dump(settings))
        command = snakemake([model], "--cores", "all", "--configfile", *_CONFIGFILES, configfile)
        subprocess.run(command, stdout=sys.stderr, check=True)
    return str(model.absolute())


def trained(data: Path, out: Path, method: Method) -> Model:
    """The model in `out`, which is trained if it is not there."""
    if (out / "model.json").exists():
        return Model.load(out)
    return train_model(data, out, method, channel=None, allow_commands=False, cores=usable_cores(), quiet=True)


def test_rows(manifest: Path) -> list[Row]:
    return [row for row in read_manifest(manifest) if row.split in (None, "test")]


def shares(model: Model, title: str, rows: Sequence[Row], **outcomes: Callable[[Answer, Row], bool]) -> list[Line]:
    """A line for each outcome, with the per cent of the rows that have it."""
    answers = list(in_threads(lambda row: model.identify(row.path, top=1)[0], rows, usable_cores()))
    return [
        (f"{title}: {name.replace('_', ' ')}", len(rows), 100 * sum(map(holds, answers, rows, strict=True)) / len(rows))
        for name, holds in outcomes.items()
    ]


def is_unknown(answer: Answer, row: Row) -> bool:
    return answer.status == "unknown"


def is_right(answer: Answer, row: Row) -> bool:
    return answer.language == row.language


def with_background(speech: Path, work: Path, world: str) -> Iterator[Line]:
    """The default preset on cv12, whose background has not heard those sixteen languages in Common Voice."""
    own, others = test_rows(speech / "cv12.tsv"), test_rows(speech / "cv12-outofset.tsv")
    model = trained(speech / "cv12.tsv", work / "cv12", Method(world=world))
    yield from shares(
        model,
        "cv12",
        own,
        another_is_likeliest=lambda answer, row: row.language not in answer.probabilities,
        unknown=is_unknown,
    )
    yield from shares(
        model,
        "cv12-outofset",
        others,
        unknown=is_unknown,
        unknown_and_rightly_named=lambda answer, row: answer.closest == row.language,
    )
    field = {
        source: [row for row in rows if row.split == "test"]
        for source, rows in rows_by_source(speech / "field.tsv").items()
    }
    in_field = [row for rows in field.values() for row in rows]
    in_set = [row for row in in_field if row.language in model.classes]
    yield from shares(model, "field, its languages", in_set, unknown=is_unknown, right=is_right)
    yield from shares(model, "field, others", [row for row in in_field if row not in in_set], unknown=is_unknown)
    yield from shares(model, "accented English", field["accented"], right=is_right)
    paths = non_speech_paths(speech, "test")
    named = [bool(model.identify(path)[0].language) for path in paths]
    yield "non-speech: given a language", len(paths), 100 * float(np.mean(named))


def first_minutes(rows: Sequence[Row], minutes: float) -> Iterator[Row]:
    """A random sample with about so many minutes of each language, or all that it has."""
    seconds: dict[str, float] = defaultdict(float)
    for row in shuffled(rows):
        if seconds[row.language] < 60 * minutes:
            seconds[row.language] += read_clip(row.path).seconds
            yield row


def with_new_languages(
    speech: Path, work: Path, world: str, languages: Sequence[str], minutes: Sequence[float], most: int
) -> Iterator[Line]:
    """The ready model without some languages, before and after they are added to it from Common Voice."""
    rows = rows_by_source(speech / "world.tsv")["common-voice"]
    training = [row for row in rows if row.split == "train" and row.language in languages]
    new = [row for row in rows if row.split == "test" and row.language in languages]
    old = shuffled([row for row in rows if row.split == "test" and row.language not in languages])[:most]
    model = Model.load(world)
    yield from shares(model, "left out, the new languages", new, unknown=is_unknown)
    yield from shares(model, "left out, the others", old, right=is_right)
    for amount in minutes:
        manifest = work / f"{amount:g}-minutes.tsv"
        write_manifest(manifest, list(first_minutes(training, amount)))
        model = trained(manifest, work / manifest.stem, Method(start_from=world))
        yield from shares(model, f"{amount:g} min added, the new languages", new, right=is_right)
        yield from shares(model, f"{amount:g} min added, the others", old, right=is_right)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, default=SPEECH, help="has the manifests of cv12, field and world")
    parser.add_argument("--work", type=Path, default=Path("exp/left-out"), help="keeps the trained models")
    parser.add_argument("--world", metavar="MODEL", help="serves in the place of the refitted model")
    parser.add_argument("--languages", nargs="+", default=_NEW_LANGUAGES, help="to leave out and add")
    parser.add_argument("--minutes", type=float, nargs="+", default=[1, 5], help="to add of each")
    parser.add_argument("--clips", type=int, default=300, metavar="N", help="of the languages that stay")
    options = parser.parse_args()
    speech, work = options.speech.absolute(), options.work
    work.mkdir(parents=True, exist_ok=True)
    world = options.world or refitted(speech, options.languages)
    lines = [
        *with_background(speech, work, world),
        *with_new_languages(speech, work, world, options.languages, options.minutes, options.clips),
    ]
    print(tabulate(lines, ["", "Clips", "Per cent"], "github", floatfmt=".1f"))


if __name__ == "__main__":
    main()
