"""The extractor behind embeddings: the sum of a segment's frames."""

from collections.abc import Iterable
from typing import Literal

import numpy as np

from phonolid.audio.layout import Layout
from phonolid.records import Floats, Record
from phonolid.vectors.statistics import Statistics


class Pooling(Record):
    """Stores sums and not means, so that the pieces of a long recording add up as counts do."""

    kind: Literal["pooling"] = "pooling"

    def apply(self, features: Iterable[Floats], layout: Layout) -> Statistics:
        rows = [np.append(len(frames), frames.sum(axis=0)) for frames in features]
        return Statistics.of_sums(rows, (1, layout.width), layout.rate)


def mean_frames(statistics: Statistics) -> Floats:
    sums = statistics.counts.toarray().astype(np.float64)
    return sums[:, 1:] / np.maximum(sums[:, :1], 1)
