"""The vector space model: SVMs on bag-of-n-gram vectors."""

from typing import ClassVar, Literal

import numpy as np
from pydantic import Field

from phonolid.records import Array, Floats, Ints, Record
from phonolid.vectors.statistics import Statistics
from phonolid.vectors.svm import Svm
from phonolid.vectors.weighting import Weighting


class Hyperplanes(Record):
    scales: Array
    weights: Array
    biases: Array


class VsmSettings(Record):
    kind: Literal["vsm"] = "vsm"
    weighting: Weighting = Weighting()
    svm: Svm = Svm()
    svm_per: Literal["system", "recogniser", "tokenizer"] = Field(
        default="recogniser", description="What one set of SVMs sees. Smaller parts need less memory."
    )

    # In cross-validation, short cuts made the SVMs no better.
    learns_from_cuts: ClassVar[bool] = False

    def fit(self, statistics: Statistics, labels: Ints) -> "Vsm":
        fitted = []
        for part in self.parts(statistics):
            scales = self.weighting.fit(part)
            weights, biases = self.svm.fit(self.weighting.apply(part, scales), labels)
            fitted.append(Hyperplanes(scales=scales, weights=weights, biases=biases))
        return Vsm(settings=self, hyperplanes=tuple(fitted))

    def parts(self, statistics: Statistics) -> list[Statistics]:
        if self.svm_per != "tokenizer":
            return [statistics]
        return [statistics.tokenizer(number) for number in range(len(statistics.widths))]


class Vsm(Record):
    kind: Literal["vsm"] = "vsm"
    settings: VsmSettings
    hyperplanes: tuple[Hyperplanes, ...]

    def apply(self, statistics: Statistics) -> Floats:
        """`[segment, set of SVMs, class]`"""
        scores = [
            self.settings.weighting.apply(part, own.scales) @ own.weights + own.biases
            for part, own in zip(self.settings.parts(statistics), self.hyperplanes, strict=True)
        ]
        return np.stack(scores, axis=1)

    def contributions(self, segment: Statistics, contrast: Floats, set_scales: Floats) -> Floats:
        """What each n-gram adds to a weighted sum of the segment's scores, over classes and sets of SVMs."""
        parts = zip(self.settings.parts(segment), self.hyperplanes, set_scales, strict=True)
        return np.concatenate(
            [
                scale * self.settings.weighting.apply(part, own.scales).toarray()[0] * (own.weights @ contrast)
                for part, own, scale in parts
            ]
        )
