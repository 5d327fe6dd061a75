"""What grammars are derived from: an earlier bank's counts on the training speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from phonolid.grammars.grammar import Grammar
from phonolid.records import Floats, Ints
from phonolid.vectors.statistics import Statistics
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

    def separation_margins(self, order: int) -> Floats:
        """`[class, n-gram]`: the size of its weight in that class's SVM on n-grams up to `order`."""
        statistics, weighting = self.statistics.tokenizer(0, order), Weighting()
        weights, _ = _RANKING_SVM.fit(weighting.apply(statistics, weighting.fit(statistics)), self.labels)
        return np.abs(weights.T[:, -statistics.widths[0][-1] :]).astype(np.float64)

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
