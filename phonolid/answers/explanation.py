"""The n-grams that weighed most for an answer, and where they were heard."""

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


class _Feature(NamedTuple):
    weight: float
    source: int
    bank: Bank
    column: int


def explain(
    pipeline: Pipeline, statistics: Sequence[Statistics], contrast: Floats, pieces: Iterable[tuple[float, Sound]]
) -> tuple[Clue, ...]:
    features = sorted(_features(pipeline, statistics, contrast), key=lambda feature: -feature.weight)[:_CLUES]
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
    clues = []
    for feature, own in zip(features, places, strict=True):
        tokenizer, ngram = feature.bank.describe(feature.column)
        heard_at = tuple(sorted(round(time, 1) for _, time in own))
        clues.append(Clue(ngram=ngram, tokenizer=tokenizer, weight=round(feature.weight, 4), heard_at=heard_at))
    return tuple(clues)


def _features(pipeline: Pipeline, statistics: Sequence[Statistics], contrast: Floats) -> Iterator[_Feature]:
    scales = pipeline.backend.classifier_scales(statistics[0].seconds)[0]
    for branch, own in zip(pipeline.branches, statistics, strict=True):
        own_scales, scales = np.split(scales, [branch.classifier.apply(own).shape[1]])
        if isinstance(branch.classifier, Vsm):
            weights = branch.classifier.contributions(own, contrast, own_scales)
            for source, bank in zip(branch.sources, branch.extractors, strict=True):
                assert isinstance(bank, Bank)
                of_bank, weights = np.split(weights, [bank.width])
                heaviest = np.argsort(-of_bank)[:_CLUES]
                yield from (_Feature(float(of_bank[c]), source, bank, int(c)) for c in heaviest if of_bank[c] > 0)


def _strongest(places: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """The few highest counts that are in a class with the best, and are not one another's overlap."""
    kept: list[tuple[float, float]] = []
    for count, time in sorted(places, reverse=True):
        if len(kept) == _PLACES or (kept and count < kept[0][0] / 3):
            break
        if all(abs(time - other) > _WINDOW_SECONDS for _, other in kept):
            kept.append((count, time))
    return kept
