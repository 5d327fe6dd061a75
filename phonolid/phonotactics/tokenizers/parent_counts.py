"""What grammars are derived from: an earlier bank's counts on the training speech."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.special import xlogy

from phonolid.core.records import Floats, Ints
from phonolid.core.statistics import Statistics, column_orders
from phonolid.phonotactics.counting.four_grams import four_grams_from
from phonolid.phonotactics.grammars.grammar import Grammar
from phonolid.phonotactics.vectors.selection import RankingSettings
from phonolid.phonotactics.vectors.svm import SvmSettings
from phonolid.phonotactics.vectors.weighting import WeightingSettings, relative_frequencies

Ranking = Literal["margin", "information", "effect"]

# Unigram vectors lie close together, so a margin between them needs a higher cost than usual.
_RANKING_SVM = SvmSettings(cost=10)


@dataclass(frozen=True)
class ParentCounts:
    """A parent bank's grammars and training counts, with the number of each row's class."""

    grammars: Sequence[Grammar]
    statistics: Statistics
    labels: Ints
    classes: Sequence[str]
    weighting: WeightingSettings = field(default_factory=WeightingSettings)

    def abilities(self, ranking: Ranking) -> Floats:
        """`[class, phone]`: how well each phone tells each class from the rest, by one of the measures below."""
        if ranking == "margin":
            return self.separation_margins(1)
        return self.mutual_information() if ranking == "information" else self.effect_sizes()

    def effect_sizes(self) -> Floats:
        """`[class, phone]`: how far a class's mean root frequency is from the others', in deviations within classes.

        Each phone is judged by itself, so unlike an SVM's weights these do not shift among phones that occur together.
        """
        roots = np.sqrt(relative_frequencies(self.statistics.tokenizer(0, 1)).toarray())
        means = np.array([roots[self.labels == label].mean(axis=0) for label in range(len(self.classes))])
        of_others = (means.sum(axis=0) - means) / (len(means) - 1)
        return np.abs(means - of_others) / np.maximum((roots - means[self.labels]).std(axis=0), 1e-9)

    def separation_margins(self, order: int, tokenizer: int = 0, names: Sequence[str] = ()) -> Floats:
        """`[class, n-gram]`: the size of each n-gram's weight in each class's SVM on one tokenizer's counts.

        The SVMs see all orders up to `order`, and the result has that order alone. `names` picks some of the classes.
        """
        statistics, weighting = self.statistics.tokenizer(tokenizer, order), self.weighting
        positives = (self.labels == self.classes.index(name) for name in names or self.classes)
        weights, _ = _RANKING_SVM.fit_sides(weighting.fit(statistics).apply(statistics), positives)
        return np.abs(weights.T[:, -statistics.widths[0][-1] :]).astype(np.float64)

    def with_four_grams(self, ranking: RankingSettings) -> list[Grammar]:
        """The same grammars, listing the 4-grams that grow from the trigrams which `ranking` keeps."""
        weighting, widths = self.weighting.fit(self.statistics), np.array(self.statistics.widths)
        seen_trigrams = np.flatnonzero((column_orders(self.statistics.widths) == 3) & (weighting.scales > 0))
        kept = ranking.choose(
            self.statistics, weighting.apply(self.statistics), self.labels, SvmSettings(), seen_trigrams
        )
        ends = widths.sum(axis=1).cumsum()
        by_grammar = zip(self.grammars, np.split(kept, kept.searchsorted(ends[:-1])), ends - widths[:, 2], strict=True)
        return [
            grammar.replaced(four_grams=four_grams_from(columns - first_trigram, len(grammar.phones)))
            for grammar, columns, first_trigram in by_grammar
        ]

    def mutual_information(self) -> Floats:
        """`[class, phone]`: the mutual information of a class and a phone's presence (equation 4.3 of the thesis).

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
        """The entropy of the tokenizer's n-grams in each language, summed (equation 4.4 of the thesis)."""
        frequencies = relative_frequencies(self.statistics.tokenizer(tokenizer).summed(self.labels)).data
        return float(-xlogy(frequencies, frequencies).sum(dtype=np.float64))
