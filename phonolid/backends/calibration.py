"""The linear back end: scales for the score streams, and offsets for the classes."""

from typing import Literal, Self

import numpy as np

from phonolid.backends.protocol import Backend
from phonolid.core.records import Array, Floats, Mask


class Calibration(Backend):
    """A weighted sum of the score streams, plus an offset for each class.

    `scales[2, stream]` and `offsets[2, class]` both follow the log of the duration, within the range that was seen.
    Row 0 of each holds at the middle of that range, and row 1 is its trend.
    """

    kind: Literal["calibration"] = "calibration"
    scales: Array
    offsets: Array
    seconds_range: tuple[float, float]

    @property
    def classes(self) -> int:
        return self.offsets.shape[1]

    def apply(self, scores: Floats, seconds: Floats) -> Floats:
        offsets = duration_basis(seconds, self.seconds_range) @ self.offsets
        return np.einsum("nk,nkc->nc", self.stream_scales(seconds), scores) + offsets

    def stream_scales(self, seconds: Floats) -> Floats:
        """`[segment, stream]`: what a unit of score adds to a log-likelihood."""
        return duration_basis(seconds, self.seconds_range) @ self.scales

    def with_classes(self, count: int) -> Self:
        return self.replaced(offsets=np.pad(self.offsets, ((0, 0), (0, count - self.classes)), "mean"))

    def with_streams(self, kept: Mask) -> Self:
        return self.replaced(scales=self.scales[:, kept])


def duration_basis(seconds: Floats, span: tuple[float, float]) -> Floats:
    """`[segment, 2]`: 1, and the log of the seconds, clipped to `span` and measured from its middle."""
    logs = np.log(np.clip(seconds, *span)) - np.log(span).mean()
    return np.column_stack([np.ones(len(seconds)), logs])
