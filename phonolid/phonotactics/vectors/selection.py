"""Feature selection: choosing the n-grams that tell the classes apart (chapter 7 of the thesis)."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt
from scipy.sparse import csr_matrix

from phonolid.core.pca import PrincipalAxes
from phonolid.core.records import Floats, Ints, Record, default_kind
from phonolid.core.statistics import Statistics
from phonolid.phonotactics.vectors.svm import SvmSettings

# The thesis's own limits for PCA. They keep its dense matrix under a gigabyte.
_MOST_PCA_COLUMNS, _MOST_PCA_ROWS = 25_000, 8_400


class RankingSettings(Record):
    """Selection that ranks the n-grams by a merit, and keeps the best."""

    kind: Literal["margin", "chi-squared", "combined", "counts", "iterative"] = "margin"
    keep: Annotated[float, Field(gt=0, le=1)] | Literal["mean-difference"] = Field(
        default=0.5, description="A share of the n-grams seen in training, or `mean-difference` for that threshold."
    )
    neighbours: PositiveInt = Field(default=100, description="On each side, for the mean difference.")
    margin_weight: float = Field(default=0.5, ge=0, le=1, description="In `combined`; chi-squared has the rest.")
    rounds: PositiveInt = Field(default=3, description="Of `iterative`: each trains SVMs and drops the weakest.")

    def choose(self, counts: Statistics, vectors: csr_matrix, labels: Ints, svm: SvmSettings, candidates: Ints) -> Ints:
        """The columns to keep of the `candidates`, in rising order."""
        merits = self.merits(counts, vectors, labels, svm)[candidates]
        ranked = candidates[np.argsort(-merits, kind="stable")]
        if self.keep == "mean-difference":
            wanted = mean_difference_cut(np.sort(merits)[::-1], self.neighbours)
        else:
            wanted = max(1, round(self.keep * len(ranked)))
        if self.kind == "iterative":
            for size in np.geomspace(len(ranked), wanted, self.rounds + 1)[1:-1].astype(int):
                kept = np.sort(ranked[: max(size, wanted)])
                ranked = kept[np.argsort(-separation_margins(vectors[:, kept], labels, svm), kind="stable")]
        return np.sort(ranked[:wanted])

    def merits(self, counts: Statistics, vectors: csr_matrix, labels: Ints, svm: SvmSettings) -> Floats:
        """The merit of each column: the higher, the more it is worth keeping."""
        by_class = counts.summed(labels).matrix
        if self.kind == "counts":
            return np.asarray(by_class.sum(axis=0)).ravel()
        if self.kind == "chi-squared":
            return chi_squared(by_class)
        margins = separation_margins(vectors, labels, svm)
        if self.kind != "combined":
            return margins
        # The two have unlike units, so each is taken relative to its mean.
        dependence = chi_squared(by_class)
        return self.margin_weight * margins / margins.mean() + (1 - self.margin_weight) * dependence / dependence.mean()


class PcaSettings(Record):
    """Reduction of the vectors by principal component analysis."""

    kind: Literal["pca"] = "pca"
    dimensions: PositiveInt = Field(default=500, description="Fewer if the training segments are fewer.")

    def fit(self, counts: Statistics, vectors: csr_matrix) -> tuple[Ints, PrincipalAxes]:
        """The commonest columns, and their principal axes."""
        totals = np.asarray(counts.matrix.sum(axis=0)).ravel()
        columns = np.sort(np.argsort(-totals, kind="stable")[: min(_MOST_PCA_COLUMNS, np.count_nonzero(totals))])
        rows = np.random.default_rng(0).permutation(vectors.shape[0])[:_MOST_PCA_ROWS]
        return columns, PrincipalAxes.leading(vectors[rows][:, columns].toarray(), self.dimensions)


RankingByDefault = Annotated[RankingSettings, default_kind("margin")]
Selection = Annotated[RankingSettings | PcaSettings, Field(discriminator="kind"), default_kind("margin")]


def separation_margins(vectors: csr_matrix, labels: Ints, svm: SvmSettings) -> Floats:
    """The mean size of each column's weights in the classes' SVMs (equation 7.4 of the thesis).

    With their signs, the weights would cancel.
    """
    return np.abs(svm.fit(vectors, labels)[0]).mean(axis=1)


def chi_squared(by_class: csr_matrix) -> Floats:
    """Each column's mean chi-squared over the classes, from counts `[class, column]`.

    These are equations 7.5 and 7.6 of the thesis.
    """
    column_totals = np.asarray(by_class.sum(axis=0, dtype=np.float64)).ravel()
    total, merits = column_totals.sum(), np.zeros(len(column_totals))
    for row in by_class:
        class_counts = row.toarray()[0].astype(np.float64)
        marginals = column_totals * (total - column_totals) * class_counts.sum() * (total - class_counts.sum())
        deviations = class_counts * total - column_totals * class_counts.sum()
        merits += total * deviations**2 / np.maximum(marginals, 1e-30)
    return merits / by_class.shape[0]


def mean_difference_cut(merits: Floats, neighbours: int) -> int:
    """How many of the falling merits to keep: up to the point whose `neighbours` on the two sides differ least.

    This is the mean-difference threshold, equations 7.7 to 7.9 of the thesis.
    """
    merits = merits[merits > 0]
    if len(merits) <= 2 * neighbours:
        return max(1, len(merits))
    sums = np.convolve(merits.astype(np.float64), np.ones(neighbours), "valid")
    before, after = sums[: -neighbours - 1], sums[neighbours + 1 :]
    return neighbours + 1 + int(np.argmin(before / after))
