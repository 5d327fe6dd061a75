"""Detection log-likelihood ratios, as NIST's evaluations define them."""

import numpy as np

from phonolid.core.records import Floats
from phonolid.inference.levels import log_mean_exp

TARGET_PRIOR = 0.5
OUT_OF_SET_PRIOR = 0.2


def detection_ratios(targets: Floats, open_set: bool = False, others: Floats | None = None) -> Floats:
    """`[segment, target]`: each target's log-likelihood ratio against the rest, from the targets' log-likelihoods.

    In the open set the rest takes in out-of-set speech, at the prior of Cavg. That is modelled by
    `others`, the trained languages that are not targets, or failing those by the mean target.
    """
    rest = np.column_stack([log_mean_exp(np.delete(targets, target, axis=1)) for target in range(targets.shape[1])])
    if open_set:
        out_of_set = log_mean_exp(others if others is not None and others.shape[1] else targets)
        share = OUT_OF_SET_PRIOR / (1 - TARGET_PRIOR)
        rest = np.logaddexp(rest + np.log1p(-share), out_of_set[:, None] + np.log(share))
    # Rounding must not turn the even odds of a segment without speech into acceptances.
    return np.round(targets - rest, 12)
