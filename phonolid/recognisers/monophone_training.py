"""Viterbi training of monophone GMM-HMMs from a flat start, with Kaldi's programs."""

import math
import shutil
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from phonolid.errors import PhonolidError
from phonolid.kaldi.archives import matrix_entry
from phonolid.kaldi.monophones import STATES, write_flat_model, write_fst
from phonolid.kaldi.programs import run
from phonolid.records import Floats
from phonolid.storage import write_lines

# A word is its pronunciations, as numbers of phones. Phone 0 is silence.
NumberedWord = tuple[tuple[int, ...], ...]

# Work is split by the amount of data, never by cores, so that sums do not depend on the machine.
_FRAMES_PER_PART = 80_000
_MOST_PARTS = 32
_LEAST_FRAMES_PER_GAUSSIAN = 20
_SCALES = "--transition-scale=1.0 --acoustic-scale=0.1 --self-loop-scale=0.1"


def train_monophones(
    folder: Path,
    utterances: Sequence[tuple[Floats, Sequence[NumberedWord]]],
    phones: int,
    gaussians: int,
    iterations: int,
    threads: int,
) -> int:
    """Write `final.mdl` and `tree` into `folder`. Returns how many utterances could not be aligned."""
    parts = min(_MOST_PARTS, len(utterances), 1 + sum(len(frames) for frames, _ in utterances) // _FRAMES_PER_PART)
    with tempfile.TemporaryDirectory(dir=folder) as scratch, ThreadPoolExecutor(threads) as pool:
        work = Path(scratch)

        def for_each_part(command: str) -> None:
            list(pool.map(lambda part: run(command.replace("PART", str(part)), work), range(parts)))

        _write_inputs(work, utterances, parts)
        write_flat_model(work, np.full((phones, STATES), 0.75), utterances[0][0].shape[1], "feats.0")
        for_each_part("compile-train-graphs tree 0.mdl L.fst ark:text.PART ark:graphs.PART")
        for_each_part("align-equal-compiled ark:graphs.PART ark:feats.PART ark,t:ali.PART")
        for step in range(iterations):
            # Alignments move most in the first steps, when they are also cheapest.
            if step and (step <= iterations // 3 or (iterations - step) % 3 == 1):
                for_each_part(
                    f"gmm-align-compiled {_SCALES} --beam=10 --retry-beam=60 "
                    f"{step}.mdl ark:graphs.PART ark:feats.PART ark,t:ali.PART"
                )
            for_each_part(f"gmm-acc-stats-ali {step}.mdl ark:feats.PART ark:ali.PART acc.PART")
            run("gmm-sum-accs acc " + " ".join(f"acc.{part}" for part in range(parts)), work)
            run(f"gmm-est --min-gaussian-occupancy=5 --write-occs=occs {step}.mdl acc unsplit.mdl", work)
            # Mixtures grow evenly, and the last fifth of the steps lets them settle.
            _split(work, gaussians ** min(1, step / (0.8 * iterations)), f"{step + 1}.mdl")
        aligned = sum((work / f"ali.{part}").read_bytes().count(b"\n") for part in range(parts))
        if aligned < len(utterances) / 2:
            raise PhonolidError(f"Only {aligned} of {len(utterances)} recordings match their transcripts.")
        shutil.move(work / f"{iterations}.mdl", folder / "final.mdl")
        shutil.move(work / "tree", folder / "tree")
    return len(utterances) - aligned


def _split(work: Path, gaussians: float, model: str) -> None:
    """Give each state that many Gaussians, or as many as its frames allow.

    Kaldi would hand what poor states cannot use to the rich ones, and scoring costs as much
    as if every state were as large as the largest.
    """
    frames = np.array(run("copy-vector --binary=false occs -", work).split()[1:-1], float)
    allowed = np.maximum(1, np.ceil(frames / _LEAST_FRAMES_PER_GAUSSIAN) - 1)
    total = int(np.minimum(allowed, gaussians).sum())
    run(f"gmm-mixup --mix-up={total} --power=0 --min-count={_LEAST_FRAMES_PER_GAUSSIAN} unsplit.mdl occs {model}", work)


def _write_inputs(work: Path, utterances: Sequence[tuple[Floats, Sequence[NumberedWord]]], parts: int) -> None:
    distinct = dict.fromkeys(word for _, words in utterances for word in words)
    numbers = {word: number for number, word in enumerate(distinct, start=1)}
    _write_lexicon(work / "L.fst", numbers)
    for part in range(parts):
        own = utterances[part::parts]
        with (work / f"feats.{part}").open("wb") as archive:
            archive.writelines(matrix_entry(f"{i:08}", frames) for i, (frames, _) in enumerate(own))
        lines = (f"{i:08} " + " ".join(str(numbers[word]) for word in words) for i, (_, words) in enumerate(own))
        write_lines(work / f"text.{part}", lines)


def _write_lexicon(path: Path, numbers: dict[NumberedWord, int]) -> None:
    """Phones in, words out, with optional silence before, between and after the words."""
    boundary, word_start = 0, 1
    half = math.log(2)
    lines = [f"{boundary} {word_start} 0 0 {half}", f"{boundary} {word_start} 1 0 {half}", str(word_start)]
    states = 2
    for word, number in numbers.items():
        for phones in word:
            chain = [word_start, *range(states, states + len(phones) - 1), boundary]
            states += len(phones) - 1
            lines += (f"{chain[i]} {chain[i + 1]} {phone + 1} {0 if i else number}" for i, phone in enumerate(phones))
    write_fst(path, lines)
