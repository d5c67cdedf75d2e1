"""The label model for a plain matrix of rules' votes, as Snorkel's appliers give it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from fusen.consensus.classes.ballots import Ballots
from fusen.consensus.classes.reports import report_on_voters
from fusen.consensus.classes.rule_weights import rule_weights
from fusen.core import InputError
from fusen.core.arrays import Floats, Integers

ABSTAIN = -1
_VOTES_TO_FIT = 1_000_000
"""More votes than this hardly change a weight, so a larger matrix is sampled."""
_MOST_CLASSES = 1000
_CELLS_AT_ONCE = 2**16  # a block stays in the processor's cache while each class is scored


class LabelModel:
    """Learns each rule's weight from a matrix of items × rules that holds classes from 0, and -1 to abstain.

    After `fit`, `reliabilities` and `confusions` describe the rules, as in `ClassConsensus`.
    """

    reliabilities: Floats
    confusions: Floats

    def __init__(self, class_count: int | None = None, background: bool = False) -> None:
        """`class_count` is needed only if the last class gets no vote in the matrix that is fitted.

        `background` says that class 0 means "none of the others", as for relations.
        """
        self._class_count = class_count
        self._background = background
        self._weights: Floats | None = None

    def fit(self, matrix: ArrayLike) -> Self:
        votes = _as_integers(matrix)
        size = self._class_count or max(2, min(1 + int(votes.max(initial=0)), _MOST_CLASSES))
        signals = Ballots.from_matrix(_in_range(_sample(votes), size)).signals(size)
        prior, evidence = rule_weights(signals, background=self._background)
        self._bias = np.log(prior)
        self._weights = np.zeros((size, votes.shape[1]), np.float32)
        self._weights[signals.classes, signals.voters] = evidence.max(axis=1)
        probabilities = softmax(self._bias + signals.cast @ evidence, axis=1)
        self.reliabilities, self.confusions = report_on_voters(signals, probabilities, votes.shape[1])
        return self

    def predict_proba(self, matrix: ArrayLike) -> Floats:
        """Items × classes. An item with no vote gets the classes' prior."""
        if self._weights is None:
            raise InputError("The label model is not fitted yet. Call fit first.")
        votes, (size, rules) = _as_integers(matrix), self._weights.shape
        if votes.shape[1] != rules:
            raise InputError(f"The matrix has {votes.shape[1]} columns, not the {rules} that were fitted.")
        scores, step = np.empty((size, len(votes))), 1 + _CELLS_AT_ONCE // max(1, rules)
        for start in range(0, len(votes), step):
            block = _in_range(votes[start : start + step], size)
            for label, weights in enumerate(self._weights):
                scores[label, start : start + step] = (block == label).astype(np.float32) @ weights
        probabilities: Floats = softmax(scores + self._bias[:, None], axis=0).T
        return probabilities

    def predict(self, matrix: ArrayLike) -> Integers:
        """Each item's likeliest class, or -1 if no rule votes on it."""
        votes = _as_integers(matrix)
        return np.where((votes != ABSTAIN).any(axis=1), self.predict_proba(votes).argmax(axis=1), ABSTAIN)


def _as_integers(matrix: ArrayLike) -> Integers:
    votes = np.asarray(matrix)
    if votes.dtype.kind == "f" and (votes == np.rint(votes)).all():
        votes = votes.astype(np.int64)
    if votes.ndim != 2 or votes.dtype.kind not in "iu":
        raise InputError("The votes must be a dense matrix of integers, items × rules, with -1 to abstain.")
    return votes


def _in_range(votes: Integers, size: int) -> Integers:
    if votes.size and not ABSTAIN <= votes.min() <= votes.max() < size:
        raise InputError(
            f"A vote is out of range. Use -1 to abstain and 0 to {size - 1} for classes, or set class_count."
        )
    return votes


def _sample(votes: Integers) -> Integers:
    glance = votes[:: 1 + len(votes) // 1000]
    total = len(votes) * np.count_nonzero(glance != ABSTAIN) / max(1, len(glance))
    if total <= _VOTES_TO_FIT:
        return votes
    return votes[np.random.default_rng(0).random(len(votes)) < _VOTES_TO_FIT / total]
