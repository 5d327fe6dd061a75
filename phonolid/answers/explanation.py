"""The n-grams that weighed most for an answer or a class, and where they were heard."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from phonolid.answers.answer import Clue
from phonolid.audio.sound import FRAMES_PER_SECOND, Sound
from phonolid.pipeline import Pipeline
from phonolid.records import Floats
from phonolid.systems.vsm import Vsm
from phonolid.tokenizers.bank import Bank
from phonolid.vectors.statistics import Statistics

_CLUES, _PLACES = 10, 3
# Long enough for a trigram, wherever it falls among windows that overlap by half.
_WINDOW_SECONDS = 0.6
_USUAL_SECONDS = 10.0


class _Feature(NamedTuple):
    weight: float
    source: int
    bank: Bank
    column: int

    def clue(self, times: Iterable[float] = ()) -> Clue:
        tokenizer, ngram = self.bank.describe(self.column)
        heard_at = tuple(sorted(round(time, 1) for time in times))
        return Clue(ngram=ngram, tokenizer=tokenizer, weight=round(self.weight, 4), heard_at=heard_at)


def explain(
    pipeline: Pipeline, statistics: Sequence[Statistics], contrast: Floats, pieces: Iterable[tuple[float, Sound]]
) -> tuple[Clue, ...]:
    scales = pipeline.backend.classifier_scales(statistics[0].seconds)[0]
    features = _heaviest(_weights(pipeline, contrast, scales, statistics))
    places: list[list[tuple[float, float]]] = [[] for _ in features]
    for start, sound in pieces if features else ():
        frames = {number: pipeline.sources[number].frames(sound) for number in {f.source for f in features}}
        for bank, number in {id(f.bank): (f.bank, f.source) for f in features}.values():
            source = pipeline.sources[number]
            length = round(_WINDOW_SECONDS * source.layout.rate)
            firsts = np.arange(0, len(frames[number]), length // 2)
            counts = bank.apply((frames[number][first : first + length] for first in firsts), source.layout).counts
            # Frames exist for speech alone, so their times are looked up among its moments.
            moments = start + np.flatnonzero(sound.speech(source.speech)) / FRAMES_PER_SECOND
            times = moments.take((firsts + length // 2) * FRAMES_PER_SECOND // source.layout.rate, mode="clip")
            for feature, own in zip(features, places, strict=True):
                if feature.bank is bank:
                    column = counts[:, feature.column].tocoo()
                    own[:] = _strongest([*own, *zip(column.data.tolist(), times[column.row].tolist(), strict=True)])
    return tuple(feature.clue(time for _, time in own) for feature, own in zip(features, places, strict=True))


def most_telling(pipeline: Pipeline) -> dict[str, tuple[list[Clue], list[Clue]]]:
    """For each class, the phones and the longer n-grams with the most weight for it. Empty without SVMs."""
    scales, found = pipeline.backend.classifier_scales(np.array([_USUAL_SECONDS]))[0], {}
    for name, own in zip(pipeline.classes, np.eye(len(pipeline.classes)), strict=True):
        banks = [
            (number, bank, w, bank.orders() == 1) for number, bank, w in _weights(pipeline, own - own.mean(), scales)
        ]
        phones, longer = (
            [f.clue() for f in _heaviest((number, bank, w * (single == side)) for number, bank, w, single in banks)]
            for side in (True, False)
        )
        if banks:
            found[name] = phones, longer
    return found


def _weights(
    pipeline: Pipeline, contrast: Floats, scales: Floats, statistics: Sequence[Statistics] = ()
) -> Iterator[tuple[int, Bank, Floats]]:
    """Each bank's source, and what its columns add to the contrast: for a unit of each, or for these statistics."""
    for number, branch in enumerate(pipeline.branches):
        own_scales, scales = np.split(scales, [branch.classifier.sets])
        if isinstance(branch.classifier, Vsm):
            weights = branch.classifier.column_weights(contrast, own_scales)
            weights *= branch.classifier.vector(statistics[number]) if statistics else 1
            for source, bank in zip(branch.sources, branch.extractors, strict=True):
                assert isinstance(bank, Bank)
                of_bank, weights = np.split(weights, [bank.width])
                yield source, bank, of_bank


def _heaviest(banks: Iterable[tuple[int, Bank, Floats]]) -> list[_Feature]:
    features = (
        _Feature(float(weights[column]), source, bank, int(column))
        for source, bank, weights in banks
        for column in np.argpartition(-weights, min(_CLUES, len(weights) - 1))[:_CLUES]
        if weights[column] > 0
    )
    return sorted(features, key=lambda feature: -feature.weight)[:_CLUES]


def _strongest(places: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """The few highest counts that are in a class with the best, and are not one another's overlap."""
    kept: list[tuple[float, float]] = []
    for count, time in sorted(places, reverse=True):
        if len(kept) == _PLACES or (kept and count < kept[0][0] / 3):
            break
        if all(abs(time - other) > _WINDOW_SECONDS for _, other in kept):
            kept.append((count, time))
    return kept
