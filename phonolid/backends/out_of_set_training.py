"""Setting the threshold below which speech is out of set."""

import numpy as np

from phonolid.backends.calibration import duration_basis
from phonolid.backends.held_out import HeldOut
from phonolid.backends.logistic import calibrate
from phonolid.backends.out_of_set import OutOfSetDetector

# Under the promised 5 %, since the held-out segments and any new speech are both samples.
_FALSE_REJECTIONS = 0.04
# Folds that split speakers give higher scores than new speakers will get, and so nearly double the rejections.
_FALSE_REJECTIONS_WITHOUT_SPEAKERS = 0.02
_MOST_SEGMENTS = 5000


def fit_out_of_set_detector(held_out: HeldOut, speakers_known: bool) -> OutOfSetDetector | None:
    """A detector that rejects under 5 % of in-set speech, or None if the held-out segments are too few for that."""
    from sklearn.linear_model import QuantileRegressor

    # A line through n points leaves two more of n + 1 below it than it appears to.
    share = _FALSE_REJECTIONS if speakers_known else _FALSE_REJECTIONS_WITHOUT_SPEAKERS
    share -= 2 / (len(held_out.labels) + 1)
    if share <= 0:
        return None
    calibration = calibrate(held_out)
    weights = calibration.scales[0]
    # At random, since chunks and their cuts come in a fixed cycle, of which a stride could take one duration.
    sample = np.sort(np.random.default_rng(0).permutation(len(held_out.labels))[:_MOST_SEGMENTS])
    line = QuantileRegressor(quantile=share, alpha=0, fit_intercept=False)
    line.fit(
        duration_basis(held_out.seconds[sample], calibration.seconds_range),
        (weights @ held_out.scores[sample]).max(axis=1),
    )
    return OutOfSetDetector(weights=weights, threshold=line.coef_, seconds_range=calibration.seconds_range)
