"""What a classifier should learn from rules' votes, and how much each item should count."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fusen.core.arrays import Floats

FULL_WEIGHT_ITEMS = 100
"""A rule repeats its mistakes, so beyond this many items their total weight grows only as the square root."""
LEAST_SILENT_WEIGHT = 0.05
SILENT_PER_UNMATCHED = 4
"""How much silence stands in for each example of the background that the votes leave missing."""


def with_silent(
    targets: Floats, weights: Floats, labelled: NDArray[np.bool_], background: bool
) -> tuple[Floats, Floats]:
    """Leave out the items that are not `labelled`, or with a background make them examples of it.

    The rules' misses are among them, which the classifier is there to find. So they count for little, unless the
    votes give fewer examples of the background than of the rest.
    """
    if not background:
        return targets, weights * labelled
    unmatched = 2 * np.count_nonzero(targets[labelled].argmax(axis=1)) - labelled.sum()
    silent = np.clip(SILENT_PER_UNMATCHED * unmatched / max(1, np.sum(~labelled)), LEAST_SILENT_WEIGHT, 1)
    targets = np.where(labelled[:, None], targets, np.arange(targets.shape[1]) == 0)
    return targets, weights * np.where(labelled, 1, silent)


def weak_targets(scores: Floats, prior: Floats, labelled: NDArray[np.bool_], background: bool) -> tuple[Floats, Floats]:
    """Targets and weights from evidence that no person vouches for, as log-odds. A weight of 1 is a person's answer.

    Among classes of equal standing, the prior tells more about the rules than about the classes: it is not taught,
    and a class that the rules seldom reach is partly made up for. Doubt lowers an item's weight rather than blurring
    its target. Against a background the odds are kept, as the classifier's threshold relies on them.
    """
    weights = np.full(len(scores), min(1, np.sqrt(FULL_WEIGHT_ITEMS / max(1, labelled.sum()))))
    if background or len(prior) == 1:
        return with_silent(softmax(scores + np.log(prior), axis=1), weights, labelled, background)
    second, first = np.sort(scores, axis=1)[:, -2:].T
    targets = softmax(2 * scores, axis=1)
    sureness = np.maximum(-np.expm1(-(((first - second) / 2) ** 2)), 0.01) * labelled
    sizes = sureness @ targets + 1
    return targets, weights * sureness * (targets @ np.sqrt(sizes.mean() / sizes))
