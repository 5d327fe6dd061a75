"""Phone recognition followed by language models (PR-LM), or with parallel recognisers PPR-LM.

Each class has an interpolated n-gram model for each tokenizer.
"""

from typing import Literal

import numpy as np

from phonolid.classifiers.protocol import Classifier
from phonolid.core.records import Array, Floats
from phonolid.core.statistics import Statistics


class Lm(Classifier):
    """The n-gram models, as `log_probabilities[tokenizer][n-gram, class]` of the highest order.

    With `normalise`, each score has the mean of the other classes' subtracted.
    """

    kind: Literal["lm"] = "lm"
    log_probabilities: tuple[Array, ...]
    normalise: bool

    @property
    def streams(self) -> int:
        return len(self.log_probabilities)

    def apply(self, statistics: Statistics) -> Floats:
        """`[segment, tokenizer, class]`: the mean log probability of a phone."""
        by_tokenizer = []
        for number, model in enumerate(self.log_probabilities):
            counts = statistics.tokenizer(number).matrix[:, -len(model) :]
            by_tokenizer.append(counts @ model / np.maximum(np.asarray(counts.sum(axis=1)), 1e-9))
        scores = np.stack(by_tokenizer, axis=1)
        competitors = (scores.sum(axis=2, keepdims=True) - scores) / (scores.shape[2] - 1)
        return scores - competitors if self.normalise else scores
