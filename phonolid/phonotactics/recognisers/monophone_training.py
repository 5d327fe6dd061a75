"""Viterbi training of monophone GMM-HMMs, with Kaldi's programs."""

import math
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from phonolid.core.files import write_lines
from phonolid.core.parallel import in_threads
from phonolid.core.records import Floats, Ints
from phonolid.core.topology import STATES
from phonolid.kaldi.archives import matrix_entry
from phonolid.kaldi.monophones import read_monophones, write_flat_model, write_fst
from phonolid.kaldi.programs import run
from phonolid.phonotactics.recognisers.recogniser import Recogniser, stack_mixtures

# A word is its pronunciations, as numbers of phones. Phone 0 is silence.
NumberedWord = tuple[tuple[int, ...], ...]

# Work is split by the amount of data, never by cores, so that sums do not depend on the machine.
_FRAMES_PER_PART = 80_000
_MOST_PARTS = 32
_LEAST_FRAMES_PER_GAUSSIAN = 20
_FLAT_SELF_LOOP = 0.75


@contextmanager
def training(folder: Path, features: Sequence[Floats], threads: int) -> Iterator[Trainer]:
    """A `Trainer` that works in a scratch folder. At the end, its `final.mdl` and `tree` are in `folder`."""
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        yield Trainer(Path(scratch), features, threads)
        shutil.move(Path(scratch, "0.mdl"), folder / "final.mdl")
        shutil.move(Path(scratch, "tree"), folder / "tree")


def growth(gaussians: int, iterations: int) -> list[float]:
    """The Gaussians in a state after each step. They grow by a fixed factor, but for the last fifth of the steps."""
    return [gaussians ** min(1, step / (0.8 * iterations)) for step in range(iterations)]


class Trainer:
    """A model in training, and the current alignment of its utterances."""

    def __init__(self, work: Path, features: Sequence[Floats], threads: int) -> None:
        self._work, self._threads, self._width = work, threads, features[0].shape[1]
        self.use_features(features)

    def use_features(self, features: Sequence[Floats]) -> None:
        """Train on these utterances' frames from now on."""
        self._parts = min(_MOST_PARTS, len(features), 1 + sum(map(len, features)) // _FRAMES_PER_PART)
        for part in range(self._parts):
            with (self._work / f"feats.{part}").open("wb") as archive:
                utterances = features[part :: self._parts]
                archive.writelines(matrix_entry(f"{i:08}", frames) for i, frames in enumerate(utterances))

    def start_flat(self, phones: int) -> None:
        """Start a model of so many phones, in which all states are alike."""
        write_flat_model(self._work, np.full((phones, STATES), _FLAT_SELF_LOOP), self._width, "feats.0")

    def spread_transcripts(self, transcripts: Sequence[Sequence[NumberedWord]]) -> None:
        """Make the first alignment, which shares each utterance's frames equally among its phones."""
        distinct = dict.fromkeys(word for words in transcripts for word in words)
        numbers = {word: number for number, word in enumerate(distinct, start=1)}
        _write_lexicon(self._work / "L.fst", numbers)
        self._write_numbers("text", [[numbers[word] for word in words] for words in transcripts])
        self._for_each_part("compile-train-graphs tree 0.mdl L.fst ark:text.PART ark:graphs.PART")
        self._for_each_part("align-equal-compiled ark:graphs.PART ark:feats.PART ark,t:ali.PART")

    def align_transcripts(self) -> None:
        """Align the transcripts again, with the current model."""
        self._for_each_part(
            "gmm-align-compiled --transition-scale=1.0 --acoustic-scale=0.1 --self-loop-scale=0.1 --beam=10 "
            "--retry-beam=60 0.mdl ark:graphs.PART ark:feats.PART ark,t:ali.PART"
        )

    def alignments(self) -> dict[int, Ints]:
        """The states of each utterance that could be aligned, by its number."""
        alignments: dict[int, Ints] = {}
        for part in range(self._parts):
            for line in (self._work / f"ali.{part}").read_bytes().splitlines():
                numbers = np.array(line.split(), np.int32)
                utterance, transitions = int(numbers[0]) * self._parts + part, numbers[1:]
                alignments[utterance] = (transitions - 1) // 2
        return alignments

    def use_states(self, alignments: Sequence[Ints]) -> None:
        """Take these states, one for each frame of each utterance, as the alignment."""
        transitions = []
        for states in alignments:
            # State s loops on Kaldi's transition 2s + 1, and leaves on the next.
            leaves = np.diff(states, append=-1) != 0
            transitions.append((2 * states + 1 + leaves).tolist())
        self._write_numbers("ali", transitions)

    def estimate(self, gaussians: float) -> None:
        """Fit the model to the alignment, then give each state that many Gaussians, or as many as its frames allow."""
        self._accumulate()
        run("gmm-est --min-gaussian-occupancy=5 --write-occs=occs 0.mdl acc unsplit.mdl", self._work)
        # Kaldi would hand what poor states cannot use to rich ones, and scoring pays for the largest in every state.
        frames = np.array(run("copy-vector --binary=false occs -", self._work).split()[1:-1], float)
        total = int(np.clip(np.ceil(frames / _LEAST_FRAMES_PER_GAUSSIAN) - 1, 1, gaussians).sum())
        options = f"--mix-up={total} --power=0 --min-count={_LEAST_FRAMES_PER_GAUSSIAN}"
        run(f"gmm-mixup {options} unsplit.mdl occs 0.mdl", self._work)

    def adapt(self) -> None:
        """Move the means and weights towards the aligned frames, by MAP."""
        self._accumulate()
        run("gmm-est-map --update-flags=mw 0.mdl acc 0.mdl", self._work)

    def recogniser(self, phones: Sequence[str]) -> Recogniser:
        """The current model as a recogniser, with these names for its phones."""
        stay, mixtures = read_monophones(self._work / "0.mdl")
        return Recogniser(phones=tuple(phones), self_loops=stay, emission_weights=stack_mixtures(mixtures))

    def _accumulate(self) -> None:
        self._for_each_part("gmm-acc-stats-ali 0.mdl ark:feats.PART ark:ali.PART acc.PART")
        run("gmm-sum-accs acc " + " ".join(f"acc.{part}" for part in range(self._parts)), self._work)

    def _for_each_part(self, command: str) -> None:
        commands = (command.replace("PART", str(part)) for part in range(self._parts))
        list(in_threads(lambda part_command: run(part_command, self._work), commands, self._threads))

    def _write_numbers(self, name: str, utterances: Sequence[Sequence[int]]) -> None:
        for part in range(self._parts):
            numbered = enumerate(utterances[part :: self._parts])
            write_lines(
                self._work / f"{name}.{part}", (f"{i:08} {' '.join(map(str, numbers))}" for i, numbers in numbered)
            )


def _write_lexicon(path: Path, numbers: dict[NumberedWord, int]) -> None:
    """Phones in, words out, with optional silence before, between and after the words."""
    boundary, word_start = 0, 1
    half_cost = math.log(2)
    lines = [f"{boundary} {word_start} 0 0 {half_cost}", f"{boundary} {word_start} 1 0 {half_cost}", str(word_start)]
    states = 2
    for word, number in numbers.items():
        for phones in word:
            chain = [word_start, *range(states, states + len(phones) - 1), boundary]
            states += len(phones) - 1
            lines += (f"{chain[i]} {chain[i + 1]} {phone + 1} {0 if i else number}" for i, phone in enumerate(phones))
    write_fst(path, lines)
