"""Adding languages, or more speech, to a model whose own training audio is not at hand."""

import datetime
from collections.abc import Callable, Sequence
from importlib.metadata import version
from itertools import compress
from typing import NamedTuple

import numpy as np

from phonolid.backends.held_out import HeldOut
from phonolid.backends.out_of_set import OutOfSetDetector
from phonolid.backends.out_of_set_training import admitting
from phonolid.classifiers.protocol import ExtensibleClassifier, TrainingSet
from phonolid.core.parallel import in_threads
from phonolid.core.progress import with_progress
from phonolid.core.records import Floats, Mask
from phonolid.core.statistics import Statistics
from phonolid.corpus.cutting import Cutting, make_segments
from phonolid.corpus.fingerprints import Fingerprints
from phonolid.corpus.folds import assign_folds, find_groups
from phonolid.corpus.labels import language_of, quoted
from phonolid.corpus.manifest import Row
from phonolid.corpus.segments import Segment, sounds
from phonolid.corpus.world import as_known
from phonolid.errors import ModelError, PhonolidError
from phonolid.evaluation.accuracy import HeldOutAccuracy
from phonolid.inference.model import Model
from phonolid.inference.provenance import Amount, Provenance

_FOLDS = 5
# A new language is pointed out if the model already gives so much of its speech one name.
_ALIKE_SHARE = 0.8


class HeldOutChunks(NamedTuple):
    """Training segments, and their `log_likelihoods[segment, class]` by classifiers that had not heard them."""

    segments: Sequence[Segment]
    log_likelihoods: Floats


def require_extensible(model: Model, name: str) -> None:
    """Raise a ModelError unless some classifier of the model can learn without its old speech."""
    if model.backend.heard_classes < len(model.classes):
        raise ModelError(f"{name}: no recordings can be added once it has text. Add them first, and then the text.")
    if not _extensible(model)[: model.shortcut.branches if model.shortcut else None].any():
        raise ModelError(
            f"{name}: nothing can be added to it without its old audio. Train on the old and the new together."
        )


def extend_model(
    model: Model, name: str, rows: Sequence[Row], cutting: Cutting, cores: int, say: Callable[[str], None]
) -> tuple[Model, HeldOutChunks]:
    """The model that has also learned these rows, and their scores in cross-validation, which give its accuracy."""
    spellings = as_known({row.language for row in rows}, model.classes, model.names)
    new = sorted(set(spellings.values()) - set(model.classes))
    for label, known in sorted(spellings.items()):
        say(f"{label!r} is a new class." if known in new else f"{label!r} is added to the model's {known!r}.")
    if new and not _extensible(model).all():
        say("The n-grams cannot take a new class without the old audio, so the new model has none to --explain with.")
        model = for_new_classes(model)
    renamed = [row.replaced(language=spellings[row.language]) for row in rows]
    speech = AddedSpeech(model, make_segments(renamed, cutting, cores), (*model.classes, *new), cores)
    for warning in speech.lookalikes():
        say(f"warning: {warning}")
    extended = speech.learned(np.ones(len(speech.labels), bool))
    held_out, log_likelihoods = speech.cross_validated()
    is_chunk = speech.roles == "chunk"
    accuracy = HeldOutAccuracy.of(log_likelihoods[is_chunk], held_out.rows(is_chunk), speech.classes)
    out_of_set = extended.out_of_set
    if out_of_set:
        out_of_set = admitting(out_of_set, held_out.rows(speech.roles != "copy"), all(row.speaker for row in rows))
    amounts = dict(model.provenance.languages)
    for label, added in speech.amounts().items():
        if label in amounts or label in new:
            amounts[label] = added.plus(amounts[label]) if label in amounts else added
    fingerprints = model.training_fingerprints
    extended = extended.replaced(
        out_of_set=out_of_set,
        held_out_accuracy=accuracy.share,
        held_out_interval=accuracy.interval,
        held_out_recalls=model.held_out_recalls | accuracy.recalls,
        provenance=Provenance(
            version=version("phonolid"),
            date=datetime.date.today(),
            started_from=name,
            languages=amounts,
            from_text=model.provenance.from_text,
        ),
        training_fingerprints=fingerprints and fingerprints.joined(Fingerprints.of(rows)),
    )
    return extended, HeldOutChunks(speech.segments, log_likelihoods)


class AddedSpeech:
    """The statistics of segments for each of a model's branches. `classes` are the model's and then the new ones."""

    def __init__(self, model: Model, segments: Sequence[Segment], classes: Sequence[str], cores: int) -> None:
        # First, since a back end may refuse.
        self.backend, self.shortcut = model.backend, model.shortcut
        if len(classes) > len(model.classes):
            self.backend = model.backend.with_classes(len(classes))
            if model.shortcut:
                self.shortcut = model.shortcut.replaced(backend=model.shortcut.backend.with_classes(len(classes)))
        extracted = in_threads(lambda sound: model.extract([sound]), sounds(segments), cores)
        by_segment = with_progress(extracted, "Listening", len(segments), "segments")
        statistics = [Statistics.stacked(of_branch) for of_branch in zip(*by_segment, strict=True)]
        has_speech = statistics[0].seconds > 0
        if not has_speech.any():
            raise PhonolidError("No recording holds speech.")
        self.model, self.classes = model, tuple(classes)
        self.statistics = [of_branch.rows(has_speech) for of_branch in statistics]
        self.segments = list(compress(segments, has_speech))
        self.labels = np.array([classes.index(segment.language) for segment in self.segments])
        self.groups = find_groups(self.segments)
        self.roles = np.array([segment.role for segment in self.segments])

    def amounts(self, rows: Mask | None = None) -> dict[str, Amount]:
        """How much there is of each class that these rows have, or all."""
        chunks = (self.roles == "chunk") if rows is None else (self.roles == "chunk") & rows
        return {
            self.classes[label]: Amount.of(list(compress(self.segments, chunks & (self.labels == label))))
            for label in np.unique(self.labels[chunks])
        }

    def learned(self, rows: Mask) -> Model:
        """The model after these rows. Each class weighs its old and its new speech by their minutes."""
        model, shares = self.model, np.ones(len(self.classes))
        for label, added in self.amounts(rows).items():
            if label in model.classes:
                # A model of format 1 did not record its amounts.
                earlier = model.provenance.languages.get(label, added)
                shares[self.classes.index(label)] = added.minutes / (added.minutes + earlier.minutes or 1)
        branches = []
        for branch, statistics in zip(model.branches, self.statistics, strict=True):
            classifier = branch.classifier
            if isinstance(classifier, ExtensibleClassifier):
                more = TrainingSet(statistics.rows(rows), self.labels[rows], self.groups[rows], classes=self.classes)
                classifier = classifier.extended(more, shares)
            branches.append(branch.replaced(classifier=classifier))
        return model.replaced(
            classes=self.classes,
            log_priors=self._log_priors(),
            branches=tuple(branches),
            backend=self.backend,
            shortcut=self.shortcut,
        )

    def cross_validated(self, with_priors: bool = True) -> tuple[HeldOut, Floats]:
        """Each segment's raw scores and its log-likelihoods, by a model that has not learned its group."""
        # A new class with one speaker could not be scored at all without any of that speaker.
        speakers = np.array([len(set(self.groups[self.labels == label])) for label in range(len(self.classes))])
        is_alone = (speakers[self.labels] < 2) & (self.labels >= len(self.model.classes))
        folds = assign_folds(self.labels, np.where(is_alone, -1 - np.arange(len(is_alone)), self.groups), _FOLDS)
        streams = sum(branch.classifier.streams for branch in self.model.branches)
        scores = np.zeros((len(folds), streams, len(self.classes)), np.float32)
        log_likelihoods = np.zeros((len(folds), len(self.classes)))
        for fold in np.unique(folds):
            held = folds == fold
            model, statistics = self.learned(~held), [of_branch.rows(held) for of_branch in self.statistics]
            model = model if with_priors else model.replaced(log_priors=None)
            scores[held] = model.raw_scores(statistics)
            log_likelihoods[held] = model.score(statistics).log_likelihoods
        return HeldOut(scores, self.statistics[0].seconds, self.labels, self.groups), log_likelihoods

    def lookalikes(self) -> list[str]:
        """A message for each new language that may be one of the model's under another name."""
        scored = self.model.score(self.statistics)
        answers = np.where(scored.out_of_set, -1, scored.log_likelihoods.argmax(axis=1))
        languages = set(map(language_of, self.model.classes))
        messages = []
        for label, name in enumerate(self.classes):
            heard = answers[(self.labels == label) & (self.roles == "chunk")]
            for number in set(heard.tolist()) - {-1}:
                if language_of(name) not in languages and np.mean(heard == number) >= _ALIKE_SHARE:
                    known = quoted([self.model.classes[number]])
                    messages.append(f"{name!r} sounds like the model's {known}. If it is, label it {known}.")
        return messages

    def _log_priors(self) -> Floats | None:
        """A dialect shares its language's prior. The user expects what is added, so that gets an even share or more."""
        if self.model.log_priors is None:
            return None
        languages = list(map(language_of, self.classes))
        earlier = dict(zip(languages, self.model.log_priors, strict=False))
        added = {languages[label] for label in self.labels}
        even = -np.log(len(self.classes))
        return np.array([max(earlier.get(name, even), even) if name in added else earlier[name] for name in languages])


def _extensible(model: Model) -> Mask:
    return np.array([isinstance(branch.classifier, ExtensibleClassifier) for branch in model.branches])


def for_new_classes(model: Model) -> Model:
    """The model that has only those of its branches which can take a new class."""
    if (kept := _extensible(model)).all():
        return model
    streams = np.repeat(kept, [branch.classifier.streams for branch in model.branches])

    def narrowed(detector: OutOfSetDetector | None) -> OutOfSetDetector | None:
        return detector and detector.replaced(weights=detector.weights[streams[: len(detector.weights)]])

    shortcut = model.shortcut
    if shortcut:
        first_streams = sum(branch.classifier.streams for branch in model.branches[: shortcut.branches])
        shortcut = shortcut.replaced(
            branches=int(kept[: shortcut.branches].sum()),
            backend=shortcut.backend.with_streams(streams[:first_streams]),
            doubt=narrowed(shortcut.doubt),
        )
    return model.replaced(
        branches=tuple(compress(model.branches, kept)),
        backend=model.backend.with_streams(streams),
        shortcut=shortcut,
        out_of_set=narrowed(model.out_of_set),
    )
