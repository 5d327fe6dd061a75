"""What those who read frames need to know of their source."""

import numpy as np

from phonolid.core.records import Floats, Record


class FrameFormat(Record):
    """The format of a source's frames, which have `width` values each and come at `rate` a second.

    With a `quantisation_step`, all values are multiples of it from -128 to 127, and so are stored in a byte each.
    """

    width: int
    rate: int
    quantisation_step: float | None = None

    def no_frames(self) -> Floats:
        """An empty matrix of frames of this width."""
        return np.zeros((0, self.width), np.float32)
