"""Fits a system's back end on held-out scores, and gathers its parts into a model."""

import datetime
import logging
from importlib.metadata import version
from pathlib import Path

import numpy as np

from phonolid.audio.speech.learned import default_detector
from phonolid.backends.held_out import HeldOut
from phonolid.backends.logistic import near_uniform_calibration
from phonolid.backends.out_of_set_training import fit_out_of_set_detector
from phonolid.backends.training import BackendTree
from phonolid.classifiers.kinds import AnyClassifier
from phonolid.core import storage
from phonolid.core.records import Floats, Record
from phonolid.evaluation.accuracy import HeldOutAccuracy
from phonolid.extractors.kinds import read_extractor
from phonolid.features.stored import read_source
from phonolid.inference.model import Model
from phonolid.inference.pipeline import Branch, FrontEnd
from phonolid.inference.provenance import Provenance
from phonolid.workflow.job import Job
from phonolid.workflow.jobs.classifier import HeldOutScores
from phonolid.workflow.jobs.folds import read_folds, read_summary

log = logging.getLogger(__name__)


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


class FitBackend(Job):
    system: str
    backend: BackendTree
    branches: tuple[BranchFiles, ...]
    folds: Path

    def run(self, out: Path, threads: int) -> None:
        folds = read_folds(self.folds)
        parts: list[HeldOutScores] = [
            storage.load(HeldOutScores, branch.classifier, "scores") for branch in self.branches
        ]
        held_out = HeldOut(np.hstack([part.scores for part in parts]), parts[0].seconds, folds.labels, folds.groups)
        scored = np.all([part.scored for part in parts], axis=0)
        used = scored & (folds.roles != "copy") & (held_out.seconds > 0)
        unaugmented = held_out.rows(used)
        chunks = folds.roles[used] == "chunk"
        backend, validated = self.backend.fit(unaugmented, [part.scores.shape[1] for part in parts])

        def accuracy_of(log_likelihoods: Floats) -> HeldOutAccuracy:
            return HeldOutAccuracy.of(log_likelihoods[chunks], unaugmented.rows(chunks), folds.classes)

        fallback = near_uniform_calibration(unaugmented)
        accuracy = accuracy_of(validated)
        fallback_accuracy = accuracy_of(fallback.apply(unaugmented.scores, unaugmented.seconds))
        # The calibration of a few segments can fail where their plain scores do not.
        learned = accuracy.beats_chance or fallback_accuracy.beats_chance
        if not learned:
            log.warning("%s: no better than chance on held-out speech, so the model is made unsure", self.system)
            backend, accuracy = fallback, fallback_accuracy
        folders = list(dict.fromkeys(source for branch in self.branches for source in branch.sources))
        sources = list(map(read_source, folders))
        # Each source has a speech detector, and the last is for choosing channels. Equal ones are stored once.
        wanted = [*(stored.detector for stored in sources), default_detector()]
        detectors = {detector.fingerprint: detector for detector in wanted}
        *for_sources, for_channels = [list(detectors).index(detector.fingerprint) for detector in wanted]
        summary = read_summary(self.folds)
        Model(
            classes=folds.classes,
            speech_detectors=tuple(detectors.values()),
            detector_for_channels=for_channels,
            front_ends=tuple(
                FrontEnd(speech_detector=number, source=stored.source)
                for number, stored in zip(for_sources, sources, strict=True)
            ),
            branches=tuple(branch.load(folders) for branch in self.branches),
            backend=backend,
            out_of_set=fit_out_of_set_detector(unaugmented, folds.speakers_known) if learned else None,
            held_out_accuracy=accuracy.share,
            held_out_interval=accuracy.interval,
            no_better_than_chance=not learned,
            provenance=Provenance(
                version=version("phonolid"), date=datetime.date.today(), system=self.system, languages=summary.languages
            ),
            training_fingerprints=summary.fingerprints,
        ).save(out)
