"""What those who read frames need to know of their source."""

import numpy as np

from phonolid.records import Floats, Record


class Layout(Record):
    """Where `grid` is set, all values are multiples of it from -128 to 127, and so fit a byte."""

    width: int
    rate: int
    grid: float | None = None

    def no_frames(self) -> Floats:
        return np.zeros((0, self.width), np.float32)
