"""A system's fitted parts, chained from sound to log-likelihoods."""

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator

from phonolid.audio.sound import Sound
from phonolid.audio.speech.kinds import AnyDetector
from phonolid.audio.speech.protocol import Detector
from phonolid.backends.kinds import AnyBackend
from phonolid.backends.out_of_set import OutOfSetDetector
from phonolid.classifiers.kinds import AnyClassifier
from phonolid.core.parallel import in_threads
from phonolid.core.records import Floats, Mask, Record
from phonolid.core.statistics import Statistics
from phonolid.extractors.kinds import AnyExtractor
from phonolid.features.kinds import AnyFrameSource


class FrontEnd(Record):
    """A frame source, and the number of the pipeline's speech detector that marks the speech for it."""

    speech_detector: int
    source: AnyFrameSource


class Branch(Record):
    """A classifier, the extractors that it reads side by side, and the number of each one's front end."""

    front_ends: tuple[int, ...]
    extractors: tuple[AnyExtractor, ...]
    classifier: AnyClassifier


class Scored(NamedTuple):
    """For each segment: `log_likelihoods[segment, class]`, its seconds of speech, and whether it is out of set."""

    log_likelihoods: Floats
    seconds: Floats
    out_of_set: Mask

    def rows(self, chosen: Mask) -> "Scored":
        """The scores of the chosen segments."""
        return Scored(self.log_likelihoods[chosen], self.seconds[chosen], self.out_of_set[chosen])


class Pipeline(Record):
    """Speech detection, frame sources, branches and a back end. Parts that several use run once for a sound.

    The first speech detector is the pipeline's own, for timelines and `max_seconds`. The one numbered
    `detector_for_channels` finds the channels that have speech.
    """

    classes: tuple[str, ...]
    speech_detectors: tuple[AnyDetector, ...]
    detector_for_channels: int
    front_ends: tuple[FrontEnd, ...]
    branches: tuple[Branch, ...]
    backend: AnyBackend
    out_of_set: OutOfSetDetector | None

    @model_validator(mode="after")
    def _parts_fit_together(self) -> Self:
        if self.backend.classes != len(self.classes):
            raise ValueError("its classes are not those of its back end")
        detectors = {0, self.detector_for_channels, *(front_end.speech_detector for front_end in self.front_ends)}
        front_ends = {number for branch in self.branches for number in branch.front_ends}
        if detectors - set(range(len(self.speech_detectors))) or front_ends - set(range(len(self.front_ends))):
            raise ValueError("it refers to a part that it lacks")
        return self

    @property
    def channel_detector(self) -> Detector:
        return self.speech_detectors[self.detector_for_channels]

    def speech(self, sound: Sound, front_end: int | None = None) -> Mask:
        """A flag for every 10 ms that is speech, by the pipeline's own detector or by that of a front end."""
        return sound.speech(
            self.speech_detectors[0 if front_end is None else self.front_ends[front_end].speech_detector]
        )

    def frames(self, front_end: int, sound: Sound) -> Floats:
        """`[frame, dimension]`: the frames of the sound's speech, from the front end with that number."""
        return self.front_ends[front_end].source.checked_frames(sound, self.speech(sound, front_end))

    def extract(self, sounds: Sequence[Sound]) -> list[Statistics]:
        """Each branch's statistics, with a row for each sound."""
        frames = [[self.frames(number, sound) for sound in sounds] for number in range(len(self.front_ends))]

        def of_branch(branch: Branch) -> Iterator[Statistics]:
            for number, extractor in zip(branch.front_ends, branch.extractors, strict=True):
                yield extractor.apply(frames[number], self.front_ends[number].source.frame_format)

        return [Statistics.side_by_side(list(of_branch(branch))) for branch in self.branches]

    def extract_whole(self, pieces: Iterable[Sound], threads: int = 1) -> list[Statistics]:
        """Each branch's statistics, in one row for all the pieces of a recording. A thread holds one at a time."""

        def add(totals: list[Statistics], more: list[Statistics]) -> list[Statistics]:
            return [Statistics.stacked(pair).summed(np.zeros(2, int)) for pair in zip(totals, more, strict=True)]

        return reduce(add, in_threads(lambda piece: self.extract([piece]), pieces, threads))

    def score(self, statistics: Iterable[Statistics]) -> Scored:
        """Classify and calibrate the branches' statistics, of which one at a time need be in memory.

        The seconds of speech are those of the first branch's frames, as they were when the back end was fitted.
        With no speech, all classes are equally likely.
        """
        by_branch, durations = [], []
        for branch, of_branch in zip(self.branches, statistics, strict=True):
            by_branch.append(branch.classifier.apply(of_branch))
            durations.append(of_branch.seconds)
        scores, seconds = np.hstack(by_branch), durations[0]
        log_likelihoods = np.where(seconds[:, None] > 0, self.backend.apply(scores, seconds), 0.0)
        out_of_set = self.out_of_set.apply(scores, seconds) if self.out_of_set else np.zeros(len(seconds), bool)
        return Scored(log_likelihoods, seconds, out_of_set)
