"""How a recogniser's phones differ from those that were said: alignments of strings, and their statistics."""

from collections.abc import Iterable, Sequence
from typing import Self

import numpy as np

from phonolid.core.kernels import kernel
from phonolid.core.records import Array, Floats, Ints, Record

# Stands for the missing side of a deletion or an insertion. Its number is that of silence, which is never compared.
NOTHING = 0

# These were chosen on the training rows of languages that a recogniser had never heard. In those it hears only so
# much of what it usually gets right, and so many of its mistakes go to similar phones and not to the measured ones.
_RIGHT_IN_A_NEW_LANGUAGE, _SHARE_BY_LIKENESS = 0.7, 0.7
_SHARPNESS_OF_LIKENESS = 10
# What stands in for the rates of a phone that was seldom said, and its weight as a share of the median phone's.
_USUALLY_RIGHT, _USUALLY_DELETED, _RELEVANCE = 0.6, 0.1, 0.1


class Confusions(Record):
    """`counts[said, heard]` on held-out speech. Column 0 has the deletions, and row 0 the insertions."""

    counts: Array

    @classmethod
    def of(cls, alignments: Iterable[Ints], weights: Iterable[float], phones: int) -> Self:
        """The weighted sum of alignments, as `edit_alignment` gives them."""
        counts = np.zeros((phones, phones), np.float32)
        for pairs, weight in zip(alignments, weights, strict=True):
            np.add.at(counts, tuple(pairs.T), weight)
        return cls(counts=counts)

    def expected_bigrams(self, said: Ints, likeness: Floats) -> Floats:
        """`[phone, next phone]`: the counts to expect when these phones are said, without silence or insertions.

        `likeness[phone, phone]` holds cosines of the recogniser's models.
        """
        totals = self.counts.sum(axis=1)
        relevance = _RELEVANCE * max(np.median(totals), 1e-3)
        survives = (1 - (self.counts[:, NOTHING] + relevance * _USUALLY_DELETED) / (totals + relevance))[said]
        pairs = np.zeros(self.counts.shape)
        np.add.at(pairs, (said[:-1], said[1:]), survives[:-1] * survives[1:])
        # A deletion brings its neighbours together.
        np.add.at(pairs, (said[:-2], said[2:]), survives[:-2] * (1 - survives[1:-1]) * survives[2:])
        heard_as = self._substitutions(likeness, relevance)
        return heard_as.T @ pairs @ heard_as

    def _substitutions(self, likeness: Floats, relevance: float) -> Floats:
        """`[said, heard]`: the probabilities for a phone that is not deleted."""
        is_right = np.eye(len(self.counts))
        is_mistake = (1 - is_right) * (np.arange(len(self.counts)) != NOTHING)
        similar = _normalised(
            is_mistake * np.exp(_SHARPNESS_OF_LIKENESS * likeness) * np.sqrt(self.counts.sum(axis=0) + relevance)
        )
        measured = is_mistake * self.counts
        mistakes = (1 - _SHARE_BY_LIKENESS) * _normalised(measured + relevance * similar) + _SHARE_BY_LIKENESS * similar
        right = self.counts.diagonal()
        right = (
            _RIGHT_IN_A_NEW_LANGUAGE * (right + relevance * _USUALLY_RIGHT) / (right + measured.sum(axis=1) + relevance)
        )
        return right[:, None] * is_right + (1 - right[:, None]) * mistakes


def _normalised(rows: Floats) -> Floats:
    return rows / rows.sum(axis=1, keepdims=True)


def edit_alignment(said: Sequence[int] | Ints, heard: Sequence[int] | Ints) -> Ints:
    """`[step, 2]`: the pairs of a phone said and one heard, with the fewest that differ. Silence is left out."""
    strings = (np.asarray(string, np.int64) for string in (said, heard))
    return _edit_alignment(*(string[string != NOTHING] for string in strings))


def error_counts(alignments: Sequence[Ints]) -> dict[str, int]:
    """The numbers of phones that were said, and of each sort of error."""
    said, heard = np.vstack(alignments).T
    return {
        "phones": int(np.sum(said != NOTHING)),
        "substitutions": int(np.sum((said != heard) & (said != NOTHING) & (heard != NOTHING))),
        "deletions": int(np.sum(heard == NOTHING)),
        "insertions": int(np.sum(said == NOTHING)),
    }


def error_rate(alignments: Sequence[Ints]) -> float:
    """The phone error rate, in per cent."""
    phones, *errors = error_counts(alignments).values()
    return 100 * sum(errors) / max(1, phones)


@kernel
def _edit_alignment(said: Ints, heard: Ints) -> Ints:
    costs = np.arange(len(said) + 1)[:, None] + np.arange(len(heard) + 1)
    for i in range(len(said)):
        for j in range(len(heard)):
            costs[i + 1, j + 1] = min(costs[i, j] + (said[i] != heard[j]), costs[i, j + 1] + 1, costs[i + 1, j] + 1)
    pairs = np.full((len(said) + len(heard), 2), NOTHING)
    i, j, first = len(said), len(heard), len(pairs)
    while i or j:
        first -= 1
        both = i > 0 and j > 0 and costs[i, j] == costs[i - 1, j - 1] + (said[i - 1] != heard[j - 1])
        deleted = not both and i > 0 and costs[i, j] == costs[i - 1, j] + 1
        if both or deleted:
            i -= 1
            pairs[first, 0] = said[i]
        if not deleted:
            j -= 1
            pairs[first, 1] = heard[j]
    return pairs[first:]
