"""Whether confidences mean what they say."""

from collections.abc import Sequence

import numpy as np

_BINS = 10


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The expected calibration error (Naeini et al. 2015): how far confidence is from accuracy, over equal bins."""
    bins = np.minimum(np.multiply(confidences, _BINS).astype(int), _BINS - 1)
    return float(np.abs(np.bincount(bins, np.subtract(confidences, np.array(right, float)))).sum() / max(1, len(right)))
