"""Learning languages from text: by themselves, or beside those that a model learned from recordings."""

import datetime
from collections.abc import Callable, Mapping
from importlib.metadata import version

import numpy as np

from phonolid.backends.calibration import Calibration
from phonolid.backends.protocol import Backend
from phonolid.backends.with_text import WithText
from phonolid.classifiers.bigrams import Bigrams
from phonolid.classifiers.embedding import Embedding
from phonolid.core.records import Floats
from phonolid.corpus.labels import quoted
from phonolid.corpus.world import as_known
from phonolid.errors import ModelError, PhonolidError
from phonolid.extractors.bank import Bank
from phonolid.extractors.pooling import Pooling
from phonolid.inference.model import Model
from phonolid.inference.pipeline import Branch
from phonolid.inference.provenance import Provenance
from phonolid.phonotactics.recognisers.recogniser import Recogniser
from phonolid.phonotactics.texts import SpokenText

# Text has nothing to calibrate on. These were fitted on languages that the recogniser had never heard.
_SCALES, _SECONDS_RANGE = np.array([[2.8], [0.5]]), (0.8, 7.1)


def bigram_branch(model: Model, name: str = "The model") -> int:
    """The number of the branch that can learn from text. Raises ModelError if there is none."""
    for number, branch in enumerate(model.branches[: model.shortcut.branches if model.shortcut else None]):
        if isinstance(branch.classifier, Bigrams) and recogniser_of(branch).confusions:
            return number
    raise ModelError(f"{name} cannot learn from text: it has no bigram models on a universal recogniser.")


def recogniser_of(branch: Branch) -> Recogniser:
    (bank,) = branch.extractors
    assert isinstance(bank, Bank)
    return bank.recogniser


def model_from_text(lender: Model, texts: Mapping[str, SpokenText]) -> Model:
    """A model of these languages alone, which takes its recogniser and its checks for speech from a `lender`."""
    branch, first = lender.branches[bigram_branch(lender)], lender.branches[0]
    recogniser = recogniser_of(branch)
    bigrams = Bigrams.untrained(len(recogniser.phones)).with_text(_expected(recogniser, texts))
    front_end = lender.front_ends[branch.front_ends[0]]
    branches, backend = [branch.replaced(front_ends=(0,), classifier=bigrams)], _calibration(len(texts))
    non_speech = lender.non_speech if first.front_ends == branch.front_ends else None
    if non_speech:
        # The check reads the pooled frames of the first branch, which here has no say in the answer.
        unheeded = Embedding.untrained(front_end.source.frame_format.width, len(texts))
        branches.insert(0, Branch(front_ends=(0,), extractors=(Pooling(),), classifier=unheeded))
        backend = backend.replaced(scales=np.pad(backend.scales, ((0, 0), (1, 0))))
    return Model(
        classes=tuple(texts),
        speech_detectors=lender.speech_detectors,
        detector_for_channels=lender.detector_for_channels,
        front_ends=(front_end,),
        branches=tuple(branches),
        backend=backend,
        out_of_set=None,
        non_speech=non_speech,
        held_out_accuracy=None,
        held_out_interval=None,
        no_better_than_chance=False,
        provenance=Provenance(version=version("phonolid"), date=datetime.date.today(), from_text=_amounts(texts)),
        training_fingerprints=None,
    )


def with_text(model: Model, texts: Mapping[str, SpokenText], say: Callable[[str], None]) -> Model:
    """The model that also has those of these languages which it lacked."""
    spellings = as_known(texts, model.classes, model.names)
    if known := [label for label in texts if spellings[label] in model.classes]:
        say(f"The model has learned {quoted(known)} already, so that text is not needed.")
    new = {spellings[label]: text for label, text in texts.items() if label not in known}
    if len(new) < len(texts) - len(known):
        raise PhonolidError("Two of the texts are of one language. Join them.")
    if not new:
        return model
    number, classes = bigram_branch(model), (*model.classes, *new)
    branches = list(model.branches)
    bigrams = branches[number].classifier
    assert isinstance(bigrams, Bigrams)
    bigrams = bigrams.with_text(_expected(recogniser_of(branches[number]), new))
    branches[number] = branches[number].replaced(classifier=bigrams)
    stream = sum(branch.classifier.streams for branch in branches[:number])

    def in_two_stages(backend: Backend) -> WithText:
        heard = backend.heard if isinstance(backend, WithText) else backend
        return WithText(heard=heard, ngrams=_calibration(len(classes)), stream=stream)

    even_priors = np.full(len(new), -np.log(len(classes)))
    return model.replaced(
        classes=classes,
        log_priors=None if model.log_priors is None else np.append(model.log_priors, even_priors),
        branches=tuple(branches),
        backend=in_two_stages(model.backend),
        shortcut=model.shortcut and model.shortcut.replaced(backend=in_two_stages(model.shortcut.backend)),
        provenance=model.provenance.replaced(from_text=model.provenance.from_text | _amounts(new)),
    )


def _expected(recogniser: Recogniser, texts: Mapping[str, SpokenText]) -> Floats:
    assert recogniser.confusions
    confusions, likeness = recogniser.confusions, recogniser.likeness()
    return np.array([confusions.expected_bigrams(text.phones, likeness).ravel() for text in texts.values()])


def _calibration(classes: int) -> Calibration:
    return Calibration(scales=_SCALES, offsets=np.zeros((2, classes)), seconds_range=_SECONDS_RANGE)


def _amounts(texts: Mapping[str, SpokenText]) -> dict[str, int]:
    return {label: len(text.phones) for label, text in texts.items()}
