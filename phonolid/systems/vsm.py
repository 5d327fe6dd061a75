"""The vector space model: SVMs on bag-of-n-gram vectors."""

from collections.abc import Iterable
from typing import ClassVar, Literal

import numpy as np
from pydantic import Field
from scipy.sparse import csr_matrix

from phonolid.records import Array, Floats, Ints, Record
from phonolid.systems.examples import Examples
from phonolid.vectors.feedback import Feedback, References
from phonolid.vectors.selection import Pca, Ranking, Selection
from phonolid.vectors.statistics import Statistics
from phonolid.vectors.svm import Svm
from phonolid.vectors.weighting import Weighting


class Hyperplanes(Record):
    """`weights[column, SVM]` covers the selected `columns`, or else all."""

    scales: Array
    weights: Array
    biases: Array
    columns: Array | None = None
    references: References | None = None

    def selected(self, vectors: csr_matrix) -> csr_matrix:
        return vectors if self.columns is None else vectors[:, self.columns]


class VsmSettings(Record):
    kind: Literal["vsm"] = "vsm"
    weighting: Weighting = Weighting()
    svm: Svm = Svm()
    svm_per: Literal["system", "recogniser", "tokenizer"] = Field(
        default="recogniser", description="What one set of SVMs sees. Smaller parts need less memory."
    )
    pairwise: bool = Field(default=False, description="An SVM for each pair of classes, not each against the rest.")
    selection: Selection | None = Field(default=None, description="Feature selection, for each set of SVMs.")
    feedback: Feedback | None = Field(default=None, description="Relevance feedback.")

    # In cross-validation, short cuts made the SVMs no better.
    learns_from_cuts: ClassVar[bool] = False

    @property
    def refers_to_dev(self) -> bool:
        """If so, `fit` leaves the references of its feedback to `Vsm.referring_to`."""
        return self.feedback is not None and self.feedback.drawn_from == "dev"

    def fit(self, examples: Examples) -> "Vsm":
        fitted = (self._fit_part(part, examples.labels) for part in self.parts(examples.statistics))
        return Vsm(settings=self, hyperplanes=tuple(fitted))

    def parts(self, statistics: Statistics) -> Iterable[Statistics]:
        if self.svm_per != "tokenizer":
            return [statistics]
        return map(statistics.tokenizer, range(len(statistics.widths)))

    def _fit_part(self, counts: Statistics, labels: Ints) -> Hyperplanes:
        train = self.svm.fit_pairs if self.pairwise else self.svm.fit
        scales, columns = self.weighting.fit(counts), None
        vectors = self.weighting.apply(counts, scales)
        if isinstance(self.selection, Pca):
            columns, mean, axes = self.selection.fit(counts, vectors)
            vectors = vectors[:, columns]
            weights, biases = train(csr_matrix(vectors @ axes - mean @ axes), labels)
            weights, biases = axes @ weights, biases - mean @ axes @ weights
        else:
            if isinstance(self.selection, Ranking):
                columns = self.selection.choose(counts, vectors, labels, self.svm, np.flatnonzero(scales))
                # What is dropped must not count in a vector's length either.
                scales = scales * np.isin(np.arange(len(scales)), columns)
                vectors = self.weighting.apply(counts, scales)[:, columns]
            weights, biases = train(vectors, labels)
        references = None
        if self.feedback and not self.refers_to_dev:
            references = self.feedback.fit(vectors, labels, weights)
        return Hyperplanes(scales=scales, weights=weights, biases=biases, columns=columns, references=references)


class Vsm(Record):
    kind: Literal["vsm"] = "vsm"
    settings: VsmSettings
    hyperplanes: tuple[Hyperplanes, ...]

    @property
    def sets(self) -> int:
        return len(self.hyperplanes) * self._by_class(self.hyperplanes[0].biases[None]).shape[1]

    def apply(self, statistics: Statistics) -> Floats:
        """`[segment, set, class]`. Pairwise SVMs give a set for each opponent."""
        scores = []
        for part, own in zip(self.settings.parts(statistics), self.hyperplanes, strict=True):
            vectors = own.selected(self.settings.weighting.apply(part, own.scales))
            margins = vectors @ own.weights
            if self.settings.feedback and own.references:
                margins = self.settings.feedback.expand(vectors, margins, own.references)
            scores.append(self._by_class(margins + own.biases))
        return np.concatenate(scores, axis=1)

    def referring_to(self, statistics: Statistics, labels: Ints) -> "Vsm":
        """The same SVMs, with the references of their feedback drawn from these segments."""
        assert self.settings.feedback
        hyperplanes = []
        for part, planes in zip(self.settings.parts(statistics), self.hyperplanes, strict=True):
            vectors = planes.selected(self.settings.weighting.apply(part, planes.scales))
            references = self.settings.feedback.fit(vectors, labels, planes.weights)
            hyperplanes.append(planes.model_copy(update={"references": references}))
        return Vsm(settings=self.settings, hyperplanes=tuple(hyperplanes))

    def vector(self, segment: Statistics) -> Floats:
        parts = zip(self.settings.parts(segment), self.hyperplanes, strict=True)
        return np.concatenate([self.settings.weighting.apply(part, own.scales).toarray()[0] for part, own in parts])

    def column_weights(self, contrast: Floats, set_scales: Floats) -> Floats:
        """What a unit of each column of a vector adds to a weighted sum of scores, over classes and sets."""
        found = []
        for own, scales in zip(self.hyperplanes, np.split(set_scales, len(self.hyperplanes)), strict=True):
            found.append(np.zeros(len(own.scales)))
            of_svm = self._by_class(np.eye(len(own.biases))) @ contrast @ scales
            found[-1][slice(None) if own.columns is None else own.columns] = own.weights @ of_svm
        return np.concatenate(found) * (self.settings.feedback.query_weight if self.settings.feedback else 1)

    def _by_class(self, margins: Floats) -> Floats:
        if not self.settings.pairwise:
            return margins[:, None, :]
        classes = int((2 * margins.shape[1]) ** 0.5) + 1
        table = np.zeros((len(margins), classes, classes), margins.dtype)
        winners, losers = np.triu_indices(classes, 1)
        table[:, losers, winners], table[:, winners, losers] = margins, -margins
        return table
