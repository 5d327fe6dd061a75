"""Setting the threshold below which speech is out of set."""

import numpy as np

from phonolid.backends.calibration import duration_basis
from phonolid.backends.held_out import HeldOut
from phonolid.backends.logistic import calibrate, seconds_range
from phonolid.backends.out_of_set import OutOfSetDetector
from phonolid.core.records import Floats, Mask

# Under the promised 5 %, since the held-out segments and any new speech are both samples.
_FALSE_REJECTIONS = 0.04
# Folds that split speakers give higher scores than new speakers will get, and so nearly double the rejections.
_FALSE_REJECTIONS_WITHOUT_SPEAKERS = 0.02
_MOST_SEGMENTS = 5000
# Log odds against a background. Speech above the first is never refused, so that a model of clean speech still takes
# an accent or a telephone. Below the second, a shortcut leaves the answer to the later branches.
_HIGHEST_REFUSED_ODDS = 3.0
_LEAST_SURE_ODDS = 8.0
# New speech often falls a little below the lowest of a few segments.
_MARGIN_BELOW_A_FEW = 0.5


def fit_out_of_set_detector(
    held_out: HeldOut, speakers_known: bool, backgrounds: Mask, alone: bool = True
) -> OutOfSetDetector | None:
    """A detector that rejects under 5 % of in-set speech.

    It reads the streams that are flagged as `backgrounds`, `alone` or with the others. With none it reads the others,
    and is None if the held-out segments are too few to set its threshold.
    """
    if backgrounds.any() and alone:
        weights, ceiling = _rising_weights(backgrounds), _HIGHEST_REFUSED_ODDS
    else:
        weights, ceiling = (
            np.where(backgrounds, 1 / max(1, int(backgrounds.sum())), calibrate(held_out).scales[0]),
            None,
        )
    if held_out.unlearned is not None:
        # Their scores are far lower than those of the final classifiers, which have learned them.
        held_out = held_out.rows(~held_out.unlearned)
    share = _false_rejections(len(held_out.labels), speakers_known)
    if share > 0:
        return _quantile_line(held_out, weights, share).replaced(ceiling=ceiling)
    if not backgrounds.any():
        return None
    lowest = float((weights @ held_out.scores).max(axis=1).min())
    return OutOfSetDetector.constant(weights, min(lowest - _MARGIN_BELOW_A_FEW, _HIGHEST_REFUSED_ODDS))


def detector_of_doubt(backgrounds: Mask) -> OutOfSetDetector | None:
    """A detector of all speech that may be out of set by these streams, or None if no stream is flagged."""
    return OutOfSetDetector.constant(_rising_weights(backgrounds), _LEAST_SURE_ODDS) if backgrounds.any() else None


def admitting(detector: OutOfSetDetector, held_out: HeldOut, speakers_known: bool) -> OutOfSetDetector:
    """The detector, lowered as far as is needed to reject under 5 % of these further segments too."""
    share = max(0, _false_rejections(len(held_out.labels), speakers_known))
    margin = np.quantile(detector.margins(held_out.scores, held_out.seconds), share)
    return detector.lowered(max(0.0, -float(margin)))


def _rising_weights(backgrounds: Mask) -> Floats:
    """Weights that sum to 1 on these streams, in the ratio 1 to 2 and so on: the later ones are the more trusted."""
    ranks = backgrounds.cumsum() * backgrounds
    return ranks / ranks.sum()


def _false_rejections(segments: int, speakers_known: bool) -> float:
    share = _FALSE_REJECTIONS if speakers_known else _FALSE_REJECTIONS_WITHOUT_SPEAKERS
    # A line through n points leaves two more of n + 1 below it than it appears to.
    return share - 2 / (segments + 1)


def _quantile_line(held_out: HeldOut, weights: Floats, share: float) -> OutOfSetDetector:
    """The detector that rejects this share of the segments at every duration."""
    from sklearn.linear_model import QuantileRegressor

    span = seconds_range(held_out.seconds)
    # At random, since chunks and their cuts come in a fixed cycle, of which a stride could take one duration.
    sample = np.sort(np.random.default_rng(0).permutation(len(held_out.labels))[:_MOST_SEGMENTS])
    line = QuantileRegressor(quantile=share, alpha=0, fit_intercept=False)
    line.fit(duration_basis(held_out.seconds[sample], span), (weights @ held_out.scores[sample]).max(axis=1))
    return OutOfSetDetector(weights=weights, threshold=line.coef_, seconds_range=span)
