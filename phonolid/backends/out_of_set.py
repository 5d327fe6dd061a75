"""Telling speech in a language that was never trained on."""

from phonolid.backends.calibration import duration_basis
from phonolid.core.records import Array, Floats, Mask, Record


class OutOfSetDetector(Record):
    """A threshold on the best raw score, which follows the log of the duration.

    Probabilities would not do: they sum to 1 however badly every language fits.
    """

    weights: Array
    threshold: Array
    seconds_range: tuple[float, float]

    def apply(self, scores: Floats, seconds: Floats) -> Mask:
        """Whether each segment is out of set, from scores `[segment, stream, class]` and the seconds of speech."""
        best_scores = (self.weights @ scores).max(axis=1)
        return best_scores < duration_basis(seconds, self.seconds_range) @ self.threshold
