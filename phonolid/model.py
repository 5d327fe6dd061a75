"""A model: a system's fitted parts, in a folder that needs nothing else."""

from collections.abc import Sequence
from pathlib import Path
from typing import Self

import numpy as np

from phonolid import storage
from phonolid.audio.sound import Sound
from phonolid.backends import Backend
from phonolid.records import Floats, Record
from phonolid.systems.vsm import Vsm
from phonolid.tokenizers.bank import Bank
from phonolid.vectors.statistics import Statistics


class Branch(Record):
    """A classifier, and the extractors whose statistics it reads side by side."""

    extractors: tuple[Bank, ...]
    classifier: Vsm


class Model(Record):
    classes: tuple[str, ...]
    branches: tuple[Branch, ...]
    backend: Backend

    @classmethod
    def load(cls, folder: str | Path) -> Self:
        return storage.load(cls, Path(folder), "model")

    def save(self, folder: Path) -> None:
        storage.save(self, folder, "model")

    def extract(self, sounds: Sequence[Sound]) -> list[Statistics]:
        """Each branch's statistics. Each frame source runs once."""
        sources = {bank.recogniser.frames for branch in self.branches for bank in branch.extractors}
        frames = {source: [source.frames(sound) for sound in sounds] for source in sources}
        return [
            Statistics.side_by_side([bank.apply(frames[bank.recogniser.frames]) for bank in branch.extractors])
            for branch in self.branches
        ]

    def log_likelihoods(self, statistics: Sequence[Statistics]) -> Floats:
        """`[segment, class]`, from each branch's statistics. With no speech, all classes are equally likely."""
        scores = [branch.classifier.apply(own) for branch, own in zip(self.branches, statistics, strict=True)]
        seconds = statistics[0].seconds
        return np.where(seconds[:, None] > 0, self.backend.apply(np.hstack(scores), seconds), 0.0)
