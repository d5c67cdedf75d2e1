"""A confusion matrix per voter, fitted by EM.

Dawid and Skene 1979, "Maximum Likelihood Estimation of Observer Error-Rates Using the EM Algorithm". Voters err
independently given the class, and what they did not vote on says nothing. Each matrix is drawn towards that of a
voter of the same accuracy whose errors fall evenly, so that a few votes make nobody an oracle or a fool.
"""

import numpy as np
from scipy.special import softmax

from fusen.consensus.classes.ballots import Signals, normalised
from fusen.core.arrays import Floats

PRIOR_ACCURACY = 0.8
PRIOR_VOTES = 10.0
"""How many votes weigh as much as a prior does."""
_ITERATIONS = 30
_TOLERANCE = 1e-3


def _confusions(counts: Floats, habits: float) -> Floats:
    size = counts.shape[1]
    right = np.trace(counts, axis1=1, axis2=2)
    accuracies = ((right + PRIOR_VOTES * PRIOR_ACCURACY) / (counts.sum(axis=(1, 2)) + PRIOR_VOTES))[:, None, None]
    even = np.where(np.eye(size), accuracies, (1 - accuracies) / max(1, size - 1))
    own = (counts + PRIOR_VOTES * even) / (counts.sum(axis=2, keepdims=True) + PRIOR_VOTES)
    confusions: Floats = own**habits * even ** (1 - habits)
    return confusions


def dawid_skene(signals: Signals, scores: Floats, habits: float = 1.0) -> Floats:
    """Add what the votes say to `scores`, the log-odds from all other evidence as items × classes.

    `habits` is how much of a voter's pattern of errors counts: at 0 only their accuracy does.
    """
    rows = np.flatnonzero(signals.voted)
    beliefs = normalised(signals.tallies())
    implied = softmax(scores[rows], axis=1).sum(axis=0) + PRIOR_VOTES
    for _ in range(_ITERATIONS):
        counts = signals.confusion_counts(signals.counts(beliefs), 1 + signals.voters.max(initial=0))
        likelihoods = _confusions(counts, habits)[signals.voters, :, signals.classes]
        updated: Floats = scores + signals.cast @ np.log(
            np.where(signals.against[:, None], 1 - likelihoods, likelihoods)
        )
        # The classes' frequencies among these items, in place of those that the other evidence implies.
        updated[rows] += np.log((beliefs.sum(axis=0) + PRIOR_VOTES) / implied)
        earlier, beliefs[rows] = beliefs[rows], softmax(updated[rows], axis=1)
        if np.abs(beliefs[rows] - earlier).max(initial=0) < _TOLERANCE:
            break
    return updated
