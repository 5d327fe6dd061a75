"""Telling speech in a language that was never trained on."""

from typing import Self

import numpy as np

from phonolid.backends.calibration import duration_basis
from phonolid.core.records import Array, Floats, Mask, Record


class OutOfSetDetector(Record):
    """A threshold on the best class's weighted raw scores, which follows the log of the duration up to a `ceiling`.

    Probabilities would not do: they sum to 1 however badly every language fits. But an answer with more than
    `most_posterior` stands, whatever this detector says.
    """

    weights: Array
    threshold: Array
    seconds_range: tuple[float, float]
    ceiling: float | None = None
    most_posterior: float = 1.0

    @classmethod
    def constant(cls, weights: Floats, threshold: float) -> Self:
        """A detector with one threshold for all durations."""
        return cls(weights=weights, threshold=np.array([threshold, 0]), seconds_range=(1, 10))

    def apply(self, scores: Floats, seconds: Floats) -> Mask:
        """Whether each segment is out of set, from scores `[segment, stream, class]` and the seconds of speech."""
        return self.margins(scores, seconds) < 0

    def margins(self, scores: Floats, seconds: Floats) -> Floats:
        """How far above its threshold each segment is."""
        thresholds = duration_basis(seconds, self.seconds_range) @ self.threshold
        if self.ceiling is not None:
            thresholds = np.minimum(thresholds, self.ceiling)
        return (self.weights @ scores).max(axis=1) - thresholds

    def lowered(self, step: float) -> Self:
        """The detector whose thresholds are all lower by so much."""
        ceiling = None if self.ceiling is None else self.ceiling - step
        return self.replaced(threshold=self.threshold - [step, 0], ceiling=ceiling)
