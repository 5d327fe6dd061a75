"""A model's own classes beside the world's languages, so that it can tell when it hears one of the others."""

from dataclasses import replace
from typing import ClassVar, Literal, Self

import numpy as np
from scipy.special import log_softmax, logsumexp, softmax

from phonolid.classifiers.protocol import ClassifierSettings, ExtensibleClassifier, TrainingSet, WorldChoice
from phonolid.classifiers.world import World
from phonolid.core.records import Array, Floats, Mask
from phonolid.core.statistics import Statistics
from phonolid.core.text import folded
from phonolid.corpus.labels import language_of

# A class covers a language that gets this share of its speech, or a smaller share beyond doubt, as in a mixed class.
_MAIN_SHARE = 0.4
_SURE_SHARE, _SURE_POSTERIOR = 0.12, 0.9
# A label that names the language lowers the bar. It is no proof: `it` may be a help desk.
_NAMED_SHARE = 0.05
_HELD_SHARE = 0.8
# Stands for the logarithm of 0, which would leave nothing to compare with where all languages are covered.
_RULED_OUT = -1e4


class BackgroundSettings(ClassifierSettings):
    """The settings of the classifier that sets each class against the languages of a `world`."""

    kind: Literal["background"] = "background"
    world: WorldChoice

    learns_from_cuts: ClassVar[bool] = True

    @property
    def needs_world(self) -> WorldChoice:
        return self.world

    def fit(self, training: TrainingSet) -> Background:
        assert isinstance(training.background, Background)
        return training.background.extended(training, np.ones(len(training.classes)))


class Background(ExtensibleClassifier):
    """Scores each class by its log odds against all the world's languages that no class covers.

    The `world` has the model's own classes after its languages. `covers[class, language]` is found from the audio, and
    a language that a class covers counts for it. In the first stream so does the class's own speech. That also favours
    any other language from the same microphones, so the second stream leaves it out where a class covers something.
    """

    kind: Literal["background"] = "background"
    world: World
    covers: Array

    @classmethod
    def of(cls, world: World) -> Self:
        """The background that has no classes yet."""
        return cls(world=world, covers=np.zeros((0, len(world.languages)), bool))

    @property
    def streams(self) -> int:
        return 2

    def apply(self, statistics: Statistics) -> Floats:
        of_languages, of_own = np.split(self.world.log_likelihoods(statistics), [len(self.world.languages)], axis=1)
        log_priors = log_softmax(np.where(self.covers.any(axis=0), _RULED_OUT, self.world.log_priors))
        others = logsumexp(of_languages + log_priors, axis=1, keepdims=True)
        covered = np.column_stack([np.logaddexp.reduce(of_languages[:, flags], axis=1) for flags in self.covers])
        streams = (np.logaddexp(of_own, covered), np.where(self.covers.any(axis=1), covered, of_own))
        return np.stack([stream - others for stream in streams], axis=1)

    def covered(self, label: int) -> list[str]:
        """The codes of the world's languages that the class with this number covers."""
        return np.array(self.world.languages)[self.covers[label]].tolist()

    def extended(self, more: TrainingSet, shares: Floats) -> Self:
        languages = self.world.languages
        posteriors = softmax(self.world.log_posteriors(more.statistics), axis=1)
        covers = np.pad(self.covers, ((0, len(more.classes) - len(self.covers)), (0, 0)))
        own_labels = [f"own{label}" for label in range(len(more.classes))]
        for label in np.flatnonzero(more.has_rows).tolist():
            of_class = more.labels == label
            # Short cuts are the least sure, so each row counts by its seconds.
            weights = more.statistics.seconds[of_class] / more.statistics.seconds[of_class].sum()
            heard = weights @ posteriors[of_class]
            sure = weights @ (posteriors[of_class] >= _SURE_POSTERIOR)
            named = self._named_by(more.classes[label]) & (heard >= _NAMED_SHARE)
            covers[label] |= (heard >= _MAIN_SHARE) | (sure >= _SURE_SHARE) | named
            if not self.world.learns_classes:
                # The class counts only through what it covers, so that must hold most of its speech.
                order = np.argsort(-heard)
                covers[label, order[: 1 + np.searchsorted(heard[order].cumsum(), _HELD_SHARE)]] = True
            if covers[label].any():
                # As a dialect of that language, the class shares Whisper's score for it.
                own_labels[label] = f"{languages[np.argmax(heard * covers[label])]}.own"
        in_world = replace(more, labels=more.labels + len(languages), classes=(*languages, *own_labels))
        world = self.world.extended(in_world, np.pad(shares, (len(languages), 0)))
        return self.replaced(world=world, covers=covers)

    def _named_by(self, label: str) -> Mask:
        """Whether a label is the code or the English name of each of the world's languages."""
        name = folded(language_of(label))
        return np.array([name in (code, folded(self.world.names[code])) for code in self.world.languages])
