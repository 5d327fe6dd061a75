"""The classifier of the decoder step: its states' cosines, and Whisper's own scores for the languages."""

from typing import ClassVar, Literal, Self

import numpy as np

from phonolid.classifiers.embedding import Embedding, WhiteningOptions
from phonolid.classifiers.protocol import ClassifierSettings, ExtensibleClassifier, TrainingSet
from phonolid.core.records import Array, Floats, Ints, Mask
from phonolid.core.statistics import Statistics, mean_frames
from phonolid.core.text import folded
from phonolid.corpus.labels import language_of

_NO_TOKEN = -1
# Whisper's order of the languages that it rules out means nothing.
_LEAST_POSTERIOR = 1e-5


class DecoderSettings(ClassifierSettings, WhiteningOptions):
    """The settings of the classifier of the decoder step of the checkpoint `model`."""

    kind: Literal["decoder"] = "decoder"
    model: str

    learns_from_cuts: ClassVar[bool] = True
    bears_missing_classes: ClassVar[bool] = True

    def fit(self, training: TrainingSet) -> DecoderClassifier:
        from phonolid.pretrained.decoder_graph import language_tokens

        numbers = {language: number for number, language in enumerate(language_tokens(self.model))}
        states = mean_frames(training.statistics)[:, : -len(numbers)]
        return DecoderClassifier(
            states=self.fit_cosines(states, training),
            tokens=np.array([numbers.get(folded(language_of(label)), _NO_TOKEN) for label in training.classes]),
        )


class DecoderClassifier(ExtensibleClassifier):
    """Gives four streams: the cosines of the `states`, Whisper's log posteriors, and a stand-in for a lack of each.

    `tokens` has each class's number among Whisper's languages, or -1 if Whisper lacks it. Every posterior is raised by
    `least_posterior`. A class with no rows has its posterior for a stand-in, and one with no token has 1.
    """

    kind: Literal["decoder"] = "decoder"
    states: Embedding
    tokens: Array
    least_posterior: float = _LEAST_POSTERIOR

    @property
    def streams(self) -> int:
        return 4

    def apply(self, statistics: Statistics) -> Floats:
        states, log_posteriors = np.split(mean_frames(statistics), [len(self.states.centre)], axis=1)
        has_rows, has_token = self.states.knows(np.arange(len(self.tokens))), self.tokens != _NO_TOKEN
        posteriors = np.exp(log_posteriors[:, self.tokens]) * has_token
        streams = (
            self.states.cosines(states),
            np.log(posteriors + self.least_posterior),
            posteriors * ~has_rows,
            has_rows & ~has_token,
        )
        return np.stack(np.broadcast_arrays(*streams), axis=1)

    def embed(self, statistics: Statistics) -> Floats:
        return self.states.unit_whitened(mean_frames(statistics)[:, : len(self.states.centre)])

    def knows(self, labels: Ints) -> Mask:
        return self.states.knows(labels) | (self.tokens[labels] != _NO_TOKEN)

    def extended(self, more: TrainingSet, shares: Floats) -> Self:
        languages = [folded(language_of(label)) for label in more.classes]
        # A new dialect shares the token of its language.
        firsts = map(languages.index, languages[len(self.tokens) :])
        added = [self.tokens[first] if first < len(self.tokens) else _NO_TOKEN for first in firsts]
        states = mean_frames(more.statistics)[:, : len(self.states.centre)]
        return self.replaced(
            states=self.states.turned_to(states, more, shares), tokens=np.array([*self.tokens, *added])
        )
