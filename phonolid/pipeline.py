"""A system's fitted parts, chained from sound to log-likelihoods."""

from collections.abc import Iterable, Sequence
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from phonolid.audio.sound import Sound
from phonolid.audio.sources import FrameSource
from phonolid.backends.kinds import Backend
from phonolid.backends.rejection import Rejection
from phonolid.parallel import in_threads
from phonolid.records import Floats, Mask, Record
from phonolid.systems import Classifier
from phonolid.systems.extractors import Extractor
from phonolid.vectors.statistics import Statistics


class Branch(Record):
    """A classifier, the extractors that it reads side by side, and the number of each one's frame source."""

    sources: tuple[int, ...]
    extractors: tuple[Extractor, ...]
    classifier: Classifier


class Scored(NamedTuple):
    """A row for each segment."""

    log_likelihoods: Floats
    seconds: Floats
    unfamiliar: Mask


class Pipeline(Record):
    classes: tuple[str, ...]
    sources: tuple[FrameSource, ...]
    branches: tuple[Branch, ...]
    backend: Backend
    rejection: Rejection | None

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        if self.backend.classes != len(self.classes):
            raise ValueError("its classes are not those of its back end")
        return self

    def speech(self, sound: Sound) -> Mask:
        return sound.speech(self.sources[0].speech)

    def extract(self, sounds: Sequence[Sound]) -> list[Statistics]:
        """Each branch's statistics, with a row for each sound. Each frame source runs once."""
        frames = [[source.frames(sound) for sound in sounds] for source in self.sources]
        return [
            Statistics.side_by_side(
                [
                    extractor.apply(frames[number], self.sources[number].layout)
                    for number, extractor in zip(branch.sources, branch.extractors, strict=True)
                ]
            )
            for branch in self.branches
        ]

    def extract_whole(self, pieces: Iterable[Sound], threads: int = 1) -> list[Statistics]:
        """One row for all the pieces of a recording, of which each thread holds one at a time."""

        def add(totals: list[Statistics], more: list[Statistics]) -> list[Statistics]:
            return [Statistics.stacked(pair).summed(np.zeros(2, int)) for pair in zip(totals, more, strict=True)]

        return reduce(add, in_threads(lambda piece: self.extract([piece]), pieces, threads))

    def score(self, statistics: Iterable[Statistics]) -> Scored:
        """One branch's statistics at a time need be in memory. With no speech, all classes are equally likely."""
        pairs = zip(self.branches, statistics, strict=True)
        parts = [(branch.classifier.apply(own), own.seconds) for branch, own in pairs]
        scores, seconds = np.hstack([own for own, _ in parts]), parts[0][1]
        log_likelihoods = np.where(seconds[:, None] > 0, self.backend.apply(scores, seconds), 0.0)
        unfamiliar = self.rejection.apply(scores, seconds) if self.rejection else np.zeros(len(seconds), bool)
        return Scored(log_likelihoods, seconds, unfamiliar)
