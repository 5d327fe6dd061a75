"""What is known of the world's languages from one encoder's pooled frames and its decoder step."""

from typing import Self

import numpy as np

from phonolid.backends.calibration import Calibration
from phonolid.classifiers.decoder import DecoderClassifier
from phonolid.classifiers.embedding import Embedding
from phonolid.classifiers.protocol import TrainingSet
from phonolid.core.records import Array, Floats, Record
from phonolid.core.statistics import Statistics


class World(Record):
    """Two classifiers and their calibration, for `languages` with their English `names`, and for any further classes.

    It reads the statistics of pooling and of the decoder step, side by side. `log_priors` are of the languages alone.
    """

    languages: tuple[str, ...]
    names: dict[str, str]
    log_priors: Array
    frames: Embedding
    decoder: DecoderClassifier
    calibration: Calibration

    @property
    def learns_classes(self) -> bool:
        """Whether a further class is scored by its own speech. It is not where Whisper's scores are all there is."""
        return bool(self.calibration.scales[:, 0].any())

    def log_likelihoods(self, statistics: Statistics) -> Floats:
        """`[segment, class]`, for the languages and then the further classes."""
        scores = [self.frames.apply(statistics.tokenizer(0)), self.decoder.apply(statistics.tokenizer(1))]
        return self.calibration.apply(np.hstack(scores), statistics.seconds)

    def log_posteriors(self, statistics: Statistics) -> Floats:
        """`[segment, language]`, but for a constant."""
        return self.log_likelihoods(statistics)[:, : len(self.languages)] + self.log_priors

    def extended(self, more: TrainingSet, shares: Floats) -> Self:
        """The same with more speech or classes, as in `ExtensibleClassifier.extended`."""
        return self.replaced(
            frames=self.frames.extended(more.of_extractor(0), shares),
            decoder=self.decoder.extended(more.of_extractor(1), shares),
            calibration=self.calibration.with_classes(len(more.classes)),
        )
