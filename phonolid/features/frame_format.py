"""What those who read frames need to know of their source."""

import math

import numpy as np

from phonolid.core.records import Floats, Record


class FrameFormat(Record):
    """The format of a source's frames, which have `width` values each and come at `rate` a second.

    With a `quantisation_step`, all values are multiples of it from -128 to 127, and so are stored in a byte each.
    With `window_frames`, a segment is worked on in the fewest equal windows of at most so many frames, and the last
    `padding_frames` of each are of silence that the source added.
    """

    width: int
    rate: int
    quantisation_step: float | None = None
    window_frames: int | None = None
    padding_frames: int = 0

    def no_frames(self) -> Floats:
        """An empty matrix of frames of this width."""
        return np.zeros((0, self.width), np.float32)

    def windows(self, frames: Floats) -> list[Floats]:
        """A segment's frames, parted as the source made them."""
        if not len(frames):
            return []
        return np.array_split(frames, math.ceil(len(frames) / (self.window_frames or len(frames))))

    def without_padding(self, frames: Floats) -> Floats:
        """Those of a segment's frames that are of speech."""
        if not (self.padding_frames and len(frames)):
            return frames
        return np.vstack([window[: -self.padding_frames] for window in self.windows(frames)])
