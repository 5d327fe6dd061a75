"""A system's fitted parts, chained from sound to log-likelihoods."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain, compress, islice
from typing import NamedTuple, Self

import numpy as np
from pydantic import model_validator
from scipy.special import softmax

from phonolid.audio.sound import Sound
from phonolid.audio.speech.kinds import AnyDetector
from phonolid.audio.speech.protocol import Detector
from phonolid.backends.kinds import AnyBackend
from phonolid.backends.out_of_set import OutOfSetDetector
from phonolid.backends.protocol import Backend
from phonolid.classifiers.background import Background
from phonolid.classifiers.kinds import AnyClassifier
from phonolid.classifiers.non_speech import NonSpeechCheck
from phonolid.core.parallel import in_threads
from phonolid.core.records import Array, Floats, Mask, Record
from phonolid.core.statistics import Statistics, unit_rows
from phonolid.corpus.labels import language_of
from phonolid.extractors.kinds import AnyExtractor
from phonolid.features.kinds import AnyFrameSource

_ALL = slice(None)
# What a classifier gives to the classes from text, which it does not know.
_NO_SCORE = -1e4


class FrontEnd(Record):
    """A frame source, and the number of the pipeline's speech detector that marks the speech for it."""

    speech_detector: int
    source: AnyFrameSource


class Branch(Record):
    """A classifier, the extractors that it reads side by side, and the number of each one's front end."""

    front_ends: tuple[int, ...]
    extractors: tuple[AnyExtractor, ...]
    classifier: AnyClassifier


class Shortcut(Record):
    """A `backend` for the first so many `branches`. Where it gives a class `least_posterior`, no other is needed.

    That is, unless `doubt` finds in their scores that the speech may be out of set.
    """

    branches: int
    backend: AnyBackend
    least_posterior: float
    doubt: OutOfSetDetector | None = None

    def is_sure(self, log_likelihoods: Floats, scores: Floats, seconds: Floats) -> Mask:
        """Whether each segment is settled by these `log_likelihoods[segment, class]`, which are of these scores."""
        sure = _top_posteriors(log_likelihoods) >= self.least_posterior
        return sure & ~self.doubt.apply(scores, seconds) if self.doubt else sure


class Scored(NamedTuple):
    """For each segment: `log_likelihoods[segment, class]`, its seconds of speech, and whether it is out of set."""

    log_likelihoods: Floats
    seconds: Floats
    out_of_set: Mask

    def rows(self, chosen: Mask) -> Scored:
        """The scores of the chosen segments."""
        return Scored(self.log_likelihoods[chosen], self.seconds[chosen], self.out_of_set[chosen])


class Pipeline(Record):
    """Speech detection, frame sources, branches and a back end. Parts that several use run once for a sound.

    The first speech detector is the pipeline's own, for timelines and `max_seconds`. The one numbered
    `detector_for_channels` finds the channels that have speech. Any `log_priors` of the classes are added to all
    log-likelihoods. `non_speech` reads the first branch's statistics, and what it finds counts as having no speech.
    """

    classes: tuple[str, ...]
    names: dict[str, str] = {}
    log_priors: Array | None = None
    speech_detectors: tuple[AnyDetector, ...]
    detector_for_channels: int
    front_ends: tuple[FrontEnd, ...]
    branches: tuple[Branch, ...]
    backend: AnyBackend
    shortcut: Shortcut | None = None
    out_of_set: OutOfSetDetector | None
    non_speech: NonSpeechCheck | None = None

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

    @property
    def backgrounds(self) -> dict[int, Background]:
        """The classifiers that know the world's other languages, by the numbers of their branches."""
        classifiers = enumerate(branch.classifier for branch in self.branches)
        return {number: classifier for number, classifier in classifiers if isinstance(classifier, Background)}

    def name_of(self, label: str) -> str | None:
        """The English name of a class's language, if the model has names."""
        return self.names.get(language_of(label))

    def speech(self, sound: Sound, front_end: int | None = None) -> Mask:
        """A flag for every 10 ms that is speech, by the pipeline's own detector or by that of a front end."""
        return sound.speech(
            self.speech_detectors[0 if front_end is None else self.front_ends[front_end].speech_detector]
        )

    def frames(self, front_end: int, sound: Sound) -> Floats:
        """`[frame, dimension]`: the frames of the sound's speech, from the front end with that number."""
        return self.front_ends[front_end].source.checked_frames(sound, self.speech(sound, front_end))

    def extract(self, sounds: Sequence[Sound], branches: slice = _ALL) -> list[Statistics]:
        """The statistics of each of these branches, with a row for each sound."""
        wanted = {number for branch in self.branches[branches] for number in branch.front_ends}
        frames = {number: [self.frames(number, sound) for sound in sounds] for number in wanted}

        def of_branch(branch: Branch) -> Iterator[Statistics]:
            for number, extractor in zip(branch.front_ends, branch.extractors, strict=True):
                yield extractor.apply(frames[number], self.front_ends[number].source.frame_format)

        return [Statistics.side_by_side(list(of_branch(branch))) for branch in self.branches[branches]]

    def extract_whole(self, pieces: Iterable[Sound], threads: int = 1, branches: slice = _ALL) -> list[Statistics]:
        """The same, in one row for all the pieces of a recording. A thread holds one at a time."""

        def add(totals: list[Statistics], more: list[Statistics]) -> list[Statistics]:
            return list(map(Statistics.plus, totals, more, strict=True))

        return reduce(add, in_threads(lambda piece: self.extract([piece], branches), pieces, threads))

    def score_whole(self, pieces: Callable[[], Iterable[Sound]], threads: int = 1) -> tuple[Scored, list[Statistics]]:
        """A recording's scores, and the statistics of the branches that they needed. `pieces` may be called twice."""
        first, later = self.stages
        statistics = self.extract_whole(pieces(), threads, first)

        def extract_later(_: Mask) -> list[Statistics]:
            statistics.extend(self.extract_whole(pieces(), threads, later))
            return statistics[later]

        return self.score_in_stages(statistics[first], extract_later), statistics

    def score_each(self, sounds: Sequence[Sound]) -> Scored:
        """The scores of each sound. Only those that a shortcut leaves open go through the later branches."""
        first, later = self.stages
        return self.score_in_stages(
            self.extract(sounds, first), lambda unsettled: self.extract(list(compress(sounds, unsettled)), later)
        )

    def score(self, statistics: Iterable[Statistics]) -> Scored:
        """Classify and calibrate all the branches' statistics, of which one at a time need be in memory.

        With no speech, all classes are equally likely.
        """
        remaining, (first, _) = iter(statistics), self.stages
        return self.score_in_stages(
            islice(remaining, first.stop), lambda unsettled: (of_branch.rows(unsettled) for of_branch in remaining)
        )

    def vector(self, pieces: Iterable[Sound]) -> Floats:
        """A recording's embedding, from the branches that are always heard. With none that has one, their scores."""
        first, _ = self.stages
        statistics = self.extract_whole(pieces, branches=first)
        pairs = zip(self.branches[first], statistics, strict=True)
        parts = [part for branch, of_branch in pairs if (part := branch.classifier.embed(of_branch)) is not None]
        joined = np.hstack(parts) if parts else self.raw_scores(statistics, first).reshape(1, -1)
        return (unit_rows(joined)[0] * (self.speech_seconds(statistics[0]) > 0)).astype(np.float32)

    def speech_seconds(self, of_first_branch: Statistics) -> Floats:
        """Each segment's seconds of speech, as the back end was fitted on them."""
        seconds = of_first_branch.seconds
        return seconds * ~self.non_speech.apply(of_first_branch) if self.non_speech else seconds

    def raw_scores(self, statistics: Iterable[Statistics], branches: slice = _ALL) -> Floats:
        """`[segment, stream, class]`: the scores of these branches' classifiers, side by side."""
        pairs = zip(self.branches[branches], statistics, strict=True)
        by_branch = (branch.classifier.apply(of_branch) for branch, of_branch in pairs)
        return np.hstack(list(map(self._for_all_classes, by_branch)))

    def _for_all_classes(self, scores: Floats) -> Floats:
        lacking = len(self.classes) - scores.shape[2]
        return np.pad(scores, ((0, 0), (0, 0), (0, lacking)), constant_values=_NO_SCORE) if lacking else scores

    @property
    def stages(self) -> tuple[slice, slice]:
        """The branches that are always heard, and those that a shortcut may spare."""
        count = self.shortcut.branches if self.shortcut else None
        return slice(count), slice(count or len(self.branches), None)

    def score_in_stages(
        self, of_first: Iterable[Statistics], of_later: Callable[[Mask], Iterable[Statistics]]
    ) -> Scored:
        """`of_later` gives the later branches' statistics of the segments that the shortcut leaves unsettled."""
        first, later = self.stages
        others = iter(of_first)
        leading = next(others)
        seconds = self.speech_seconds(leading)
        scores = self.raw_scores(chain([leading], others), first)
        if not (self.shortcut and self.branches[later]):
            return self._by_backend(scores, seconds)
        log_likelihoods = self._calibrated(self.shortcut.backend, scores, seconds)
        out_of_set = np.zeros(len(seconds), bool)
        unsettled = ~self.shortcut.is_sure(log_likelihoods, scores, seconds) & (seconds > 0)
        if unsettled.any():
            scores = np.hstack([scores[unsettled], self.raw_scores(of_later(unsettled), later)])
            log_likelihoods[unsettled], _, out_of_set[unsettled] = self._by_backend(scores, seconds[unsettled])
        return Scored(log_likelihoods, seconds, out_of_set)

    def _by_backend(self, scores: Floats, seconds: Floats) -> Scored:
        log_likelihoods = self._calibrated(self.backend, scores, seconds)
        if not self.out_of_set:
            return Scored(log_likelihoods, seconds, np.zeros(len(seconds), bool))
        unsure = _top_posteriors(log_likelihoods) <= self.out_of_set.most_posterior
        # The detector knows nothing of the classes from text, and would refuse all their speech.
        heard = self.backend.heard_classes
        refusable = unsure & (log_likelihoods.argmax(axis=1) < heard)
        return Scored(log_likelihoods, seconds, refusable & self.out_of_set.apply(scores[:, :, :heard], seconds))

    def _calibrated(self, backend: Backend, scores: Floats, seconds: Floats) -> Floats:
        log_likelihoods = backend.apply(scores, seconds)
        if self.log_priors is not None:
            log_likelihoods += self.log_priors
        return np.where(seconds[:, None] > 0, log_likelihoods, 0.0)


def _top_posteriors(log_likelihoods: Floats) -> Floats:
    return softmax(log_likelihoods, axis=1).max(axis=1)
