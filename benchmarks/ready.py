"""The ready models beside faster-whisper, each free to choose among all its languages: errors, then speed on one core.

The peers need `pip install .[peers]`. Answers are kept in a folder, so a stopped run resumes.
"""

import argparse
from collections.abc import Callable, Mapping, Sequence
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
from joblib import Memory
from tabulate import tabulate

from benchmarks.by_source import rows_by_source
from benchmarks.speech import SPEECH, non_speech_paths, read_clip, shuffled
from benchmarks.timing import side_by_side
from phonolid import Model
from phonolid.core.progress import with_progress
from phonolid.core.records import Floats
from phonolid.core.storage import content_digest
from phonolid.corpus.labels import language_of
from phonolid.corpus.manifest import Row, read_manifest
from phonolid.pretrained.decoder_graph import ISO_CODES, language_tokens

PEERS = {"ready-fast": "openai/whisper-base", "ready": "openai/whisper-small"}
_DRAWS = 2000
_WHISPER_SECONDS = 30


class Guess(NamedTuple):
    """The `language` of an answer, which is None if it gave none, and the `likeliest` one with its probability."""

    language: str | None
    likeliest: str | None = None
    probability: float = 0


Guesses = Mapping[str, Sequence[Guess]]
Tests = Mapping[str, Sequence[Row]]


def read_tests(speech: Path, most: int | None) -> Tests:
    """The test rows of each source of field.tsv, and those of world.tsv, in languages that Whisper has."""
    known = language_tokens(PEERS["ready-fast"])
    by_set = {**rows_by_source(speech / "field.tsv"), "world": read_manifest(speech / "world.tsv")}
    return {
        name: shuffled([row for row in rows if row.split == "test" and language_of(row.language) in known])[:most]
        for name, rows in by_set.items()
    }


def our_guess(model: Model, path: str, max_seconds: float | None = None) -> Guess:
    answer = model.identify(path, top=1, max_seconds=max_seconds)[0]
    return Guess(answer.language, *next(iter(answer.probabilities.items()), ()))


def peer_guess(checkpoint: str, path: str) -> Guess:
    language = _peer(checkpoint)(path)
    return Guess(ISO_CODES.get(language, language))


@cache
def _peer(checkpoint: str) -> Callable[[str], str]:
    from benchmarks.whisper_peers import FasterWhisper

    peer = FasterWhisper(checkpoint)
    return lambda path: peer.detect(read_clip(path))


def guess_all(guess: Callable[[str], Guess], tests: Tests, folder: Path) -> Guesses:
    """A contender's guesses for each set. Those that `folder` holds are not made again."""

    @Memory(folder, verbose=0).cache
    def stored(path: str) -> tuple[str | None, str | None, float]:
        return (*guess(path),)

    return {
        name: [Guess(*stored(row.path)) for row in with_progress(rows, f"{folder.name}, {name}", len(rows), "clips")]
        for name, rows in tests.items()
    }


def errors(guesses: Guesses, tests: Tests) -> list[Floats]:
    """For each set, 100 for each clip that did not get its language and 0 for the others."""
    return [
        100.0 * np.array([guess.language != language_of(row.language) for guess, row in zip(*pair, strict=True)])
        for pair in zip(guesses.values(), tests.values(), strict=True)
    ]


def overconfidence(guesses: Sequence[Guess], rows: Sequence[Row]) -> float:
    """The mean top probability less the accuracy, in points, over the clips that have probabilities."""
    pairs = [(guess, row) for guess, row in zip(guesses, rows, strict=True) if guess.likeliest]
    gaps = [guess.probability - (guess.likeliest == language_of(row.language)) for guess, row in pairs]
    return 100 * float(np.mean(gaps))


def with_interval(changes: Floats) -> str:
    """The mean of the clips' paired changes, and its 95 % interval over draws of clips."""
    draws = np.random.default_rng(0).choice(changes, (_DRAWS, len(changes))).mean(axis=1)
    low, high = np.percentile(draws, [2.5, 97.5])
    return f"{changes.mean():+.1f} ({low:+.1f} to {high:+.1f})"


def report(name: str, tests: Tests, non_speech: Sequence[Path], work: Path, alone: bool) -> None:
    """Print one model's table, with a column for each set."""

    def line(title: str, values: Sequence[float | np.floating]) -> list[str]:
        return [title, *(f"{value:.1f}" for value in [*values, sum(values) / len(values)])]

    model = Model.load(name)
    folder = work / content_digest(model)[:12]
    whole = guess_all(partial(our_guess, model), tests, folder / name)
    short = guess_all(partial(our_guess, model, max_seconds=1), tests, folder / f"{name}-1s")
    ours = errors(whole, tests)
    lines = [["Clips", *(str(len(rows)) for rows in tests.values())], line("Errors", [each.mean() for each in ours])]
    if not alone:
        theirs = errors(guess_all(partial(peer_guess, PEERS[name]), tests, work / Path(PEERS[name]).name), tests)
        ratio = sum(map(np.mean, ours)) / sum(map(np.mean, theirs))
        changes = [with_interval(of_ours - of_theirs) for of_ours, of_theirs in zip(ours, theirs, strict=True)]
        lines.append(line(f"Errors of {PEERS[name]}", [each.mean() for each in theirs]))
        lines.append(["Change (95 % interval)", *changes, f"{ratio:.2f} times"])
    lines += [
        line("No language given", [100 * np.mean([not guess.language for guess in whole[test]]) for test in tests]),
        line("Errors on 1 s", [each.mean() for each in errors(short, tests)]),
        line("Overconfidence", [overconfidence(whole[test], tests[test]) for test in tests]),
        line("Overconfidence on 1 s", [overconfidence(short[test], tests[test]) for test in tests]),
    ]
    print(tabulate(lines, [name, *tests, "Mean"], "github", disable_numparse=True))
    named = sum(bool(our_guess(model, str(path)).language) for path in non_speech)
    print(f"\nNon-speech given a language: {named} of {len(non_speech)}\n")


def time_beside_peer(name: str, paths: Sequence[str], alone: bool) -> None:
    """Print the speeds from files to answers, after a round that is not timed."""
    contenders: dict[str, Callable[[str], Guess]] = {name: partial(our_guess, Model.load(name))}
    for path in paths:
        contenders[name](path)
    if not alone:
        contenders[PEERS[name]] = partial(peer_guess, PEERS[name])
        contenders[PEERS[name]](paths[0])

    def guess_each(guess: Callable[[str], Guess]) -> list[Guess]:
        return [guess(path) for path in paths]

    rounds = {title: partial(guess_each, guess) for title, guess in contenders.items()}
    side_by_side(rounds, sum(read_clip(path).seconds for path in paths), rounds=1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speech", type=Path, default=SPEECH, help="has field.tsv, world.tsv and non-speech.tsv")
    parser.add_argument("--work", type=Path, default=Path("exp/ready-answers"))
    parser.add_argument("--clips", type=int, metavar="N", help="use at most so many of each set")
    parser.add_argument("--timed", type=int, default=12, metavar="N", help="clips of each set to time")
    parser.add_argument("--alone", action="store_true", help="leave out the peers, which need PyTorch")
    options = parser.parse_args()
    tests = read_tests(options.speech, options.clips)
    non_speech = non_speech_paths(options.speech, "test")
    for name in PEERS:
        report(name, tests, non_speech, options.work, options.alone)
    paths = [row.path for rows in tests.values() for row in rows[: options.timed]]
    long = [path for path in paths if read_clip(path).seconds > _WHISPER_SECONDS]
    # Whisper hears only the start of a long clip, and we hear all of it.
    for title, sample in (("Over", long), ("Up to", [path for path in paths if path not in long])):
        for name in PEERS if sample else ():
            print(f"{title} {_WHISPER_SECONDS} s, {len(sample)} clips:")
            time_beside_peer(name, sample, options.alone)


if __name__ == "__main__":
    main()
