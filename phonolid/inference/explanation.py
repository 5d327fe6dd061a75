"""The n-grams that weighed most for an answer or a class, and where they occur."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix

from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.classifiers.bigrams import Bigrams
from phonolid.classifiers.vsm import Vsm
from phonolid.core.records import Floats, Mask
from phonolid.core.statistics import Statistics
from phonolid.extractors.bank import Bank
from phonolid.inference.answer import Contribution, Explained
from phonolid.inference.pipeline import Pipeline

_NGRAMS_LISTED, _TIMES_LISTED = 10, 3
# Long enough for a trigram, wherever it falls among windows that overlap by half.
_WINDOW_SECONDS = 0.6
# The back end's scales depend on the length of the speech. A class's n-grams are weighed at this one.
_USUAL_SECONDS = 10.0
# An occurrence is listed only if the best one's count is at most so many times its own.
_MOST_COUNT_RATIO = 3


class Contest(NamedTuple):
    """An answer `against` its runner-up: weights on the classes that `contrast` the two, and its `log_odds`."""

    against: str
    contrast: Floats
    log_odds: float


class _BankWeights(NamedTuple):
    """What each column of a bank's counts adds to a contrast of classes. `front_end` gives the bank its frames."""

    front_end: int
    bank: Bank
    weights: Floats

    def only(self, columns: Mask) -> _BankWeights:
        """The same, with a weight of 0 for all other columns."""
        return self._replace(weights=self.weights * columns)


class _Ngram(NamedTuple):
    """A column of a bank's counts, and what it adds to a contrast."""

    weight: float
    front_end: int
    bank: Bank
    column: int

    def contribution(self, times: Iterable[float] = ()) -> Contribution:
        tokenizer, ngram = self.bank.describe(self.column)
        heard_at = tuple(sorted(round(time, 1) for time in times))
        return Contribution(ngram=ngram, tokenizer=tokenizer, weight=round(self.weight, 4), heard_at=heard_at)


def explain(
    pipeline: Pipeline, statistics: Sequence[Statistics], contest: Contest, pieces: Iterable[tuple[float, Sound]]
) -> tuple[tuple[Contribution, ...], Explained | None]:
    """The n-grams of one segment that add most to its answer, heaviest first, and how much all of them add.

    `statistics` are those of each branch that the answer needed. `pieces` are the segment's sounds, each with its
    start in seconds.
    """
    shortcut = pipeline.shortcut if len(statistics) < len(pipeline.branches) else None
    scales = (shortcut or pipeline).backend.scales_between(contest.contrast, statistics[0].seconds[0])
    banks = list(_bank_weights(pipeline, contest.contrast, scales, statistics))
    if not banks:
        return (), None
    total = float(sum(bank.weights.sum() for bank in banks))
    explained = Explained(
        against=contest.against,
        log_odds=round(contest.log_odds, 3),
        of_ngrams=round(total, 3),
        share=round(total / contest.log_odds, 3) if contest.log_odds else 0,
    )
    return _with_times(pipeline, _heaviest(banks), pieces), explained


def _with_times(
    pipeline: Pipeline, ngrams: Sequence[_Ngram], pieces: Iterable[tuple[float, Sound]]
) -> tuple[Contribution, ...]:
    occurrences: list[list[tuple[float, float]]] = [[] for _ in ngrams]
    for start, sound in pieces:
        frames = {number: pipeline.frames(number, sound) for number in {ngram.front_end for ngram in ngrams}}
        by_bank: dict[int, tuple[csr_matrix, Floats]] = {}
        for ngram, found in zip(ngrams, occurrences, strict=True):
            if id(ngram.bank) not in by_bank:
                by_bank[id(ngram.bank)] = _window_counts(pipeline, ngram, frames[ngram.front_end], sound)
            counts, times = by_bank[id(ngram.bank)]
            column = counts[:, ngram.column].tocoo()
            in_piece = zip(column.data.tolist(), (start + times[column.row]).tolist(), strict=True)
            found[:] = _strongest([*found, *in_piece])
    return tuple(
        ngram.contribution(time for _, time in found) for ngram, found in zip(ngrams, occurrences, strict=True)
    )


def top_ngrams(pipeline: Pipeline) -> dict[str, tuple[list[Contribution], list[Contribution]]]:
    """For each class, the phones and the longer n-grams with the most weight for it. It may be empty."""
    scales = pipeline.backend.stream_scales(np.array([_USUAL_SECONDS]))[0]
    by_class = {}
    for name, indicator in zip(pipeline.classes, np.eye(len(pipeline.classes)), strict=True):
        banks = list(_bank_weights(pipeline, indicator - indicator.mean(), scales))
        if banks:
            phones = _heaviest(of_bank.only(of_bank.bank.orders() == 1) for of_bank in banks)
            longer = _heaviest(of_bank.only(of_bank.bank.orders() > 1) for of_bank in banks)
            by_class[name] = [ngram.contribution() for ngram in phones], [ngram.contribution() for ngram in longer]
    return by_class


def _window_counts(pipeline: Pipeline, ngram: _Ngram, frames: Floats, sound: Sound) -> tuple[csr_matrix, Floats]:
    """The counts `[window, column]` of the n-gram's bank in short windows, and the time of each in the sound."""
    padded = pipeline.front_ends[ngram.front_end].source.frame_format
    frames, frame_format = padded.without_padding(frames), padded.replaced(padding_frames=0)
    length = round(_WINDOW_SECONDS * frame_format.rate)
    firsts = np.arange(0, len(frames), length // 2)
    counts = ngram.bank.apply((frames[first : first + length] for first in firsts), frame_format).matrix
    # Frames exist for speech alone, so their times are looked up among its moments.
    moments = np.flatnonzero(pipeline.speech(sound, ngram.front_end)) / FRAMES_PER_SECOND
    middles = (firsts + length // 2) * FRAMES_PER_SECOND // frame_format.rate
    return counts, moments.take(middles, mode="clip")


def _bank_weights(
    pipeline: Pipeline, contrast: Floats, scales: Floats, statistics: Sequence[Statistics] = ()
) -> Iterator[_BankWeights]:
    """The weights of each bank under a linear classifier: for a unit of each column, or for these statistics."""
    for number, branch in enumerate(pipeline.branches[: len(statistics) or None]):
        branch_scales, scales = np.split(scales, [branch.classifier.streams])
        if not isinstance(branch.classifier, Vsm | Bigrams):
            continue
        weights = branch.classifier.column_weights(contrast, branch_scales)
        if statistics:
            weights *= branch.classifier.vector(statistics[number])
        for front_end, bank in zip(branch.front_ends, branch.extractors, strict=True):
            assert isinstance(bank, Bank)
            of_bank, weights = np.split(weights, [bank.width])
            yield _BankWeights(front_end, bank, of_bank)


def _heaviest(banks: Iterable[_BankWeights]) -> list[_Ngram]:
    """The n-grams with the highest positive weights in all the banks, heaviest first."""
    ngrams = []
    for front_end, bank, weights in banks:
        top = np.argpartition(-weights, min(_NGRAMS_LISTED, len(weights) - 1))[:_NGRAMS_LISTED]
        ngrams += [
            _Ngram(float(weights[column]), front_end, bank, int(column)) for column in top if weights[column] > 0
        ]
    return sorted(ngrams, key=lambda ngram: -ngram.weight)[:_NGRAMS_LISTED]


def _strongest(occurrences: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """The few occurrences with the highest counts, as pairs of a count and a time.

    Those far weaker than the best are left out, as are those that overlap a stronger one.
    """
    kept: list[tuple[float, float]] = []
    for count, time in sorted(occurrences, reverse=True):
        if len(kept) == _TIMES_LISTED or (kept and count < kept[0][0] / _MOST_COUNT_RATIO):
            break
        if all(abs(time - other) > _WINDOW_SECONDS for _, other in kept):
            kept.append((count, time))
    return kept
