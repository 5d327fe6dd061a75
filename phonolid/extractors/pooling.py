"""The extractor behind embeddings: the sum of a segment's frames."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from phonolid.core.records import Floats
from phonolid.core.statistics import Statistics
from phonolid.extractors.protocol import Extractor, ExtractorData, ExtractorSettings
from phonolid.features.frame_format import FrameFormat


class PoolingSettings(ExtractorSettings):
    """The settings of pooling, which has nothing to set or fit."""

    kind: Literal["pooling"] = "pooling"

    def fit(self, data: ExtractorData) -> Pooling:
        return Pooling()


class Pooling(Extractor):
    """Stores the number of a segment's frames and their sum. Unlike means, these add up over a recording's pieces."""

    kind: Literal["pooling"] = "pooling"

    def apply(self, features: Iterable[Floats], frame_format: FrameFormat) -> Statistics:
        rows = [np.append(len(frames), frames.sum(axis=0)) for frames in map(frame_format.without_padding, features)]
        return Statistics.of_sums(rows, (1, frame_format.width), frame_format.rate)
