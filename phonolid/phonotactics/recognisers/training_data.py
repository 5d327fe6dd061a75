"""What a recogniser is made from."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path
from typing import Self

import numpy as np

from phonolid.core import storage
from phonolid.core.records import Array, Floats, Ints, Record
from phonolid.core.topology import STATES
from phonolid.corpus.segments import Segment, training_sample
from phonolid.errors import PhonolidError
from phonolid.features.protocol import FrameSource
from phonolid.features.stored import StoredSource, read_source
from phonolid.phonotactics.recognisers.recogniser import Recogniser


class Alignments(Record):
    """The state at each frame of a transcribed corpus. Segments that were not aligned have the length 0."""

    lengths: Array
    states: Array

    @classmethod
    def of(cls, aligned: dict[int, Ints], segments: int) -> Self:
        """The alignments of a corpus of so many `segments`, from the states of the aligned ones by their numbers."""
        lengths = np.array([len(aligned.get(number, ())) for number in range(segments)])
        return cls(lengths=lengths, states=np.concatenate([aligned[number] for number in sorted(aligned)]))


@dataclass(frozen=True)
class Member:
    """An earlier recogniser, with the frames that it was trained on."""

    folder: Path
    features: Iterable[Floats]

    @property
    def recogniser(self) -> Recogniser:
        return storage.load(Recogniser, self.folder, "recogniser")

    def aligned(self) -> Iterator[tuple[Floats, Ints]]:
        """The frames and the states of each segment that it aligned."""
        alignments: Alignments = storage.load(Alignments, self.folder, "alignments")
        pairs = zip(self.features, np.split(alignments.states, np.cumsum(alignments.lengths)[:-1]), strict=True)
        return ((frames, states) for frames, states in pairs if len(states))


@dataclass(frozen=True)
class RecogniserData:
    """The segments, frames and earlier recognisers that a recogniser is made from.

    Kaldi's files and reports are written into `folder`. The frame source that gave the frames is saved in `source`.
    """

    segments: Sequence[Segment]
    features: Iterable[Floats]
    folder: Path
    threads: int = 1
    members: Sequence[Member] = ()
    source: Path = Path()

    def frame_source[S: FrameSource](self, source_type: type[S]) -> S:
        """The source that the frames came from."""
        return storage.load(source_type, self.source, "source")

    def save_frame_source(self, trained: FrameSource) -> None:
        """Save a source that was trained on these frames, with the speech detector that they were made with."""
        StoredSource(read_source(self.source).detector, trained).save(self.folder)

    def sample(self, minutes: float, seed: int) -> list[Floats]:
        """The frames of a random sample of about so many minutes of the training speech."""
        chosen = compress(self.features, training_sample(self.segments, minutes, seed))
        sample = [frames for frames in chosen if len(frames) >= 2 * STATES]
        if not sample:
            raise PhonolidError("There is no speech to learn from.")
        return sample
