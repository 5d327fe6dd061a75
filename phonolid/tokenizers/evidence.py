"""What grammars are derived from: an earlier bank's counts on the training speech."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import xlogy

from phonolid.counting.four_grams import grown
from phonolid.grammars.grammar import Grammar
from phonolid.records import Floats, Ints
from phonolid.vectors.selection import Ranking
from phonolid.vectors.statistics import Statistics, column_orders
from phonolid.vectors.svm import Svm
from phonolid.vectors.weighting import Weighting, relative_frequencies

# Unigram vectors lie close together, so a margin between them needs a higher cost than usual.
_RANKING_SVM = Svm(cost=10)


@dataclass(frozen=True)
class Evidence:
    grammars: Sequence[Grammar]
    statistics: Statistics
    labels: Ints
    classes: Sequence[str]
    weighting: Weighting = field(default_factory=Weighting)

    def separation_margins(self, order: int, tokenizer: int = 0, names: Sequence[str] = ()) -> Floats:
        """`[class, n-gram]`: the size of its weight in that class's SVM on n-grams up to `order`."""
        statistics, weighting = self.statistics.tokenizer(tokenizer, order), self.weighting
        sides = (self.labels == self.classes.index(name) for name in names or self.classes)
        weights, _ = _RANKING_SVM.fit_sides(weighting.apply(statistics, weighting.fit(statistics)), sides)
        return np.abs(weights.T[:, -statistics.widths[0][-1] :]).astype(np.float64)

    def with_four_grams(self, ranking: Ranking) -> list[Grammar]:
        """The same grammars, listing the 4-grams that grow from the trigrams which `ranking` keeps."""
        weighting, widths = self.weighting, np.array(self.statistics.widths)
        scales, ends = weighting.fit(self.statistics), widths.sum(axis=1).cumsum()
        orders = column_orders(self.statistics.widths)
        trigrams, vectors = np.flatnonzero((orders == 3) & (scales > 0)), weighting.apply(self.statistics, scales)
        kept = ranking.choose(self.statistics, vectors, self.labels, Svm(), trigrams)
        by_grammar = zip(self.grammars, np.split(kept, kept.searchsorted(ends[:-1])), ends - widths[:, 2], strict=True)
        return [g.model_copy(update={"listed": grown(own - first, len(g.phones))}) for g, own, first in by_grammar]

    def mutual_information(self) -> Floats:
        """`[class, phone]`, by equation 4.3.

        Soft counts are never zero, so a phone is present where its relative frequency is above its median.
        """
        frequencies = relative_frequencies(self.statistics.tokenizer(0, 1)).toarray()
        present = frequencies > np.median(frequencies, axis=0)
        target = self.labels[:, None] == np.arange(len(self.classes))
        information = np.zeros((len(self.classes), present.shape[1]))
        for language in (target, ~target):
            for phone in (present, ~present):
                joint = language.T.astype(float) @ phone / len(phone)
                information += xlogy(joint, joint) - xlogy(joint, np.outer(language.mean(0), phone.mean(0)))
        return information

    def conditional_entropy(self, tokenizer: int) -> float:
        """Equation 4.4: the entropy of the tokenizer's n-grams in each language, summed."""
        chances = relative_frequencies(self.statistics.tokenizer(tokenizer).summed(self.labels)).data
        return float(-xlogy(chances, chances).sum(dtype=np.float64))
