"""Fits a system's back end on held-out scores, and gathers its parts into a model."""

import datetime
import logging
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from pathlib import Path

import numpy as np

from phonolid.audio.speech.learned import default_detector
from phonolid.backends.held_out import HeldOut
from phonolid.backends.logistic import near_uniform_calibration, needs_offsets
from phonolid.backends.out_of_set import OutOfSetDetector
from phonolid.backends.out_of_set_training import detector_of_doubt, fit_out_of_set_detector
from phonolid.backends.training import BackendTree, ValidatedBackend
from phonolid.classifiers.background import Background
from phonolid.classifiers.kinds import AnyClassifier
from phonolid.classifiers.non_speech import FRAMES, NonSpeechCheck
from phonolid.core import storage
from phonolid.core.records import Floats, Mask, Record
from phonolid.corpus.world import english_names, log_speaker_priors
from phonolid.errors import PhonolidError
from phonolid.evaluation.accuracy import HeldOutAccuracy
from phonolid.extractors.kinds import read_extractor
from phonolid.features.encoder import Encoder
from phonolid.features.protocol import FrameSource
from phonolid.features.stored import read_source
from phonolid.inference.model import Model
from phonolid.inference.pipeline import Branch, FrontEnd, Shortcut
from phonolid.inference.provenance import Provenance
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.classifier import HeldOutScores
from phonolid.workflow.jobs.folds import read_folds, read_summary

log = logging.getLogger(__name__)

# Raw scores know nothing of priors, and would refuse much accented speech that those make clear.
_MOST_POSTERIOR_REFUSED = 0.5


class BranchFiles(Record):
    """The folders of a classifier, of its extractors, and of each one's frame source."""

    sources: tuple[Path, ...]
    extractors: tuple[Path, ...]
    classifier: Path

    def load(self, all_sources: list[Path]) -> Branch:
        """The fitted branch. `all_sources` are the folders of the model's front ends, in order."""
        return Branch(
            front_ends=tuple(map(all_sources.index, self.sources)),
            extractors=tuple(map(read_extractor, self.extractors)),
            classifier=storage.load(AnyClassifier, self.classifier, "classifier"),
        )


class ShortcutSettings(Record):
    """The back end of a fusion's first member, and the top posterior at which that answers alone."""

    backend: BackendTree
    least_posterior: float

    def fit(
        self, held_out: HeldOut, branches: Sequence[Branch], log_priors: Floats | None, of_all: Floats
    ) -> tuple[Shortcut, Floats]:
        """The shortcut, and the rows' validated log-likelihoods: its own where it is sure, and else those `of_all`."""
        branches = branches[: self.backend.classifiers]
        streams = [branch.classifier.streams for branch in branches]
        held_out = held_out.with_scores(held_out.scores[:, : sum(streams)])
        backend, validated = _with_priors(self.backend.fit(held_out, streams), log_priors)
        shortcut = Shortcut(
            branches=len(branches),
            backend=backend,
            least_posterior=self.least_posterior,
            doubt=detector_of_doubt(_background_streams(branches)),
        )
        sure = shortcut.is_sure(validated, held_out.scores, held_out.seconds)
        return shortcut, np.where(sure[:, None], validated, of_all)


class FitBackend(Job):
    system: str
    backend: BackendTree
    shortcut: ShortcutSettings | None = None
    speaker_prior: float | None = None
    branches: tuple[BranchFiles, ...]
    folds: Path

    def run(self, out: Path, threads: int) -> None:
        folds = read_folds(self.folds)
        names = {} if self.speaker_prior is None else english_names(folds.classes)
        log_priors = log_speaker_priors(folds.classes, self.speaker_prior) if self.speaker_prior else None
        parts: list[HeldOutScores] = [
            storage.load(HeldOutScores, branch.classifier, "scores") for branch in self.branches
        ]
        scores = np.hstack([part.scores for part in parts])
        # Where each round had other classes, the rows say nothing of any single one.
        held_out = HeldOut(scores, parts[0].seconds, folds.labels, folds.groups, not folds.by_corpus, folds.unlearned())
        scored = np.all([part.scored for part in parts], axis=0) & np.any([part.known for part in parts], axis=0)
        used = scored & (folds.roles != "copy") & (held_out.seconds > 0)
        if not used.any():
            raise PhonolidError(f"{self.system}: no corpus has a language that it can learn from the others.")
        unaugmented = held_out.rows(used)
        chunks = folds.roles[used] == "chunk"
        folders = list(dict.fromkeys(source for branch in self.branches for source in branch.sources))
        branches = tuple(branch.load(folders) for branch in self.branches)
        streams = [branch.classifier.streams for branch in branches]
        backgrounds = _background_streams(branches)
        if backgrounds.any() and not needs_offsets(unaugmented):
            unaugmented = replace(unaugmented, class_offsets=False)
        backend, validated = _with_priors(self.backend.fit(unaugmented, streams), log_priors)
        shortcut = None
        if self.shortcut:
            shortcut, validated = self.shortcut.fit(unaugmented, branches, log_priors, validated)

        def accuracy_of(log_likelihoods: Floats) -> HeldOutAccuracy:
            return HeldOutAccuracy.of(log_likelihoods[chunks], unaugmented.rows(chunks), folds.classes)

        fallback = near_uniform_calibration(unaugmented)
        accuracy = accuracy_of(validated)
        fallback_accuracy = accuracy_of(fallback.apply(unaugmented.scores, unaugmented.seconds))
        # The calibration of a few segments can fail where their plain scores do not.
        learned = accuracy.beats_chance or fallback_accuracy.beats_chance
        if not learned:
            log.warning("%s: no better than chance on held-out speech, so the model is made unsure", self.system)
            backend, shortcut, accuracy = fallback, None, fallback_accuracy
        # The odds against a background hold even where the classes cannot be told apart.
        says_unknown = learned or backgrounds.any()
        sources = list(map(read_source, folders))
        # Each source has a speech detector, and the last is for choosing channels. Equal ones are stored once.
        wanted = [*(stored.detector for stored in sources), default_detector()]
        detectors = {detector.fingerprint: detector for detector in wanted}
        *for_sources, for_channels = [list(detectors).index(detector.fingerprint) for detector in wanted]
        summary = read_summary(self.folds)
        Model(
            classes=folds.classes,
            names=names,
            log_priors=log_priors if learned else None,
            speech_detectors=tuple(detectors.values()),
            detector_for_channels=for_channels,
            front_ends=tuple(
                FrontEnd(speech_detector=number, source=stored.source)
                for number, stored in zip(for_sources, sources, strict=True)
            ),
            branches=branches,
            backend=backend,
            shortcut=shortcut,
            out_of_set=_out_of_set(unaugmented, branches, folds.speakers_known, log_priors) if says_unknown else None,
            non_speech=_non_speech_check(branches[0], sources[0].source),
            held_out_accuracy=accuracy.share,
            held_out_interval=accuracy.interval,
            held_out_recalls=accuracy.recalls,
            no_better_than_chance=not learned,
            provenance=Provenance(
                version=version("phonolid"), date=datetime.date.today(), system=self.system, languages=summary.languages
            ),
            training_fingerprints=summary.fingerprints,
        ).save(out)


def _with_priors(fitted: ValidatedBackend, log_priors: Floats | None) -> ValidatedBackend:
    return fitted if log_priors is None else fitted._replace(log_likelihoods=fitted.log_likelihoods + log_priors)


def _background_streams(branches: Sequence[Branch]) -> Mask:
    classifiers = [branch.classifier for branch in branches]
    return np.repeat([isinstance(each, Background) for each in classifiers], [each.streams for each in classifiers])


def _out_of_set(
    held_out: HeldOut, branches: Sequence[Branch], speakers_known: bool, log_priors: Floats | None
) -> OutOfSetDetector | None:
    # A decoder alone may take all speech for English. The other streams still know what the classes sound like.
    classifiers = (branch.classifier for branch in branches)
    alone = all(each.world.learns_classes for each in classifiers if isinstance(each, Background))
    detector = fit_out_of_set_detector(held_out, speakers_known, _background_streams(branches), alone)
    if detector and log_priors is not None:
        return detector.replaced(most_posterior=_MOST_POSTERIOR_REFUSED)
    return detector


def _non_speech_check(branch: Branch, source: FrameSource) -> NonSpeechCheck | None:
    """The shipped check, if it can read the statistics of this branch, whose frames are from this source."""
    only_pools = [extractor.kind for extractor in branch.extractors] == ["pooling"]
    has_its_frames = isinstance(source, Encoder) and FRAMES.gives_frames_of(source)
    return NonSpeechCheck.shipped() if only_pools and has_its_frames else None
