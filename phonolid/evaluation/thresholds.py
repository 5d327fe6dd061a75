"""What a threshold on the top probability buys: precision, at the price of coverage."""

from typing import Any

import numpy as np

from phonolid.core.records import Floats, Mask

_THRESHOLDS = (0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99, 0.999)
_DIGITS = 6


def by_threshold(confidences: Floats, right: Mask) -> list[dict[str, Any]]:
    """For some thresholds: the per cent of all rows that get a language, and the per cent of those that are right.

    A row that gets none at any threshold has the confidence -1.
    """
    return [_at(threshold, confidences, right) for threshold in _THRESHOLDS]


def for_precision(wanted: float, confidences: Floats, right: Mask) -> dict[str, Any] | None:
    """The same for the lowest threshold at which a `wanted` share is right, or None if there is none."""
    # Rounded down, so that the figure that is printed can be typed.
    rounded = np.floor(confidences * 10**_DIGITS) / 10**_DIGITS
    order = np.argsort(-rounded, kind="stable")[: np.sum(confidences >= 0)]
    precisions = right[order].cumsum() / np.arange(1, len(order) + 1)
    is_last_of_its_value = np.diff(rounded[order], append=-1) < 0
    enough = np.flatnonzero(is_last_of_its_value & (precisions >= wanted))
    return _at(float(rounded[order[enough[-1]]]), confidences, right) if len(enough) else None


def _at(threshold: float, confidences: Floats, right: Mask) -> dict[str, Any]:
    answered = confidences >= threshold
    return {
        "threshold": threshold,
        "answered": int(answered.sum()),
        "coverage": round(100 * float(answered.mean()), 2),
        "precision": round(100 * float(right[answered].mean()), 2) if answered.any() else None,
    }
