"""The label model for a plain matrix of rules' votes, as Snorkel's appliers give it."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_array
from scipy.special import softmax

from fusen.consensus.classes.ballots import Signals
from fusen.consensus.classes.reports import report_on_voters
from fusen.consensus.classes.rule_weights import rule_weights
from fusen.core import InputError
from fusen.core.arrays import Floats, Integers
from fusen.learn.compiled import kernel, one_blas_thread

ABSTAIN = -1
_VOTES_TO_FIT = 2_000_000
"""More votes than this change no weight, so a larger matrix is sampled."""
_MOST_CLASSES = 1000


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
        self._background = background
        self._class_count = class_count
        self._weights: Floats | None = None

    def fit(self, matrix: ArrayLike) -> Self:
        votes = _checked(matrix)
        size = self._class_count or max(2, min(1 + int(votes.max(initial=0)), _MOST_CLASSES))
        random = np.random.default_rng(0)
        glance = votes[:: 1 + len(votes) // 1000]
        share = _VOTES_TO_FIT / max(1.0, len(votes) * np.count_nonzero(glance >= 0) / max(1, len(glance)))
        signals = _signals(votes if share >= 1 else votes[random.random(len(votes)) < share], size)
        with one_blas_thread():
            prior, evidence = rule_weights(signals, background=self._background)
        self._bias = np.log(prior)
        self._weights = np.zeros((votes.shape[1], 1 + size))
        self._weights[signals.voters, 1 + signals.classes] = evidence.max(axis=1)
        probabilities = softmax(self._bias + signals.cast @ evidence, axis=1)
        self.reliabilities, self.confusions = report_on_voters(signals, probabilities, votes.shape[1])
        return self

    def predict_proba(self, matrix: ArrayLike) -> Floats:
        """Items × classes. An item with no vote gets the classes' prior."""
        return self._apply(matrix)[0]

    def predict(self, matrix: ArrayLike) -> Integers:
        """Each item's likeliest class, or -1 if no rule votes on it."""
        probabilities, voted = self._apply(matrix)
        return np.where(voted, probabilities.argmax(axis=1), ABSTAIN)

    def _apply(self, matrix: ArrayLike) -> tuple[Floats, Integers]:
        if self._weights is None:
            raise InputError("The label model is not fitted yet. Call fit first.")
        votes = _checked(matrix)
        if votes.shape[1] != len(self._weights):
            raise InputError(f"The matrix has {votes.shape[1]} columns, not the {len(self._weights)} that were fitted.")
        probabilities, voted = np.empty((len(votes), len(self._bias))), np.empty(len(votes), np.int8)
        if not _predict(votes, self._weights, self._bias, probabilities, voted):
            raise _out_of_range(len(self._bias))
        return probabilities, voted


def _checked(matrix: ArrayLike) -> Integers:
    votes = np.asarray(matrix)
    if votes.dtype.kind == "f" and (votes == np.rint(votes)).all():
        votes = votes.astype(np.int64)
    if votes.ndim != 2 or votes.dtype.kind not in "iu":
        raise InputError("The votes must be a dense matrix of integers, items × rules, with -1 to abstain.")
    return votes


def _out_of_range(size: int) -> InputError:
    return InputError(f"A vote is out of range. Use -1 to abstain and 0 to {size - 1} for classes, or set class_count.")


def _signals(votes: Integers, size: int) -> Signals:
    if votes.size and not ABSTAIN <= votes.min() <= votes.max() < size:
        raise _out_of_range(size)
    cast = votes >= 0
    places = np.flatnonzero(cast)
    codes = places % max(1, votes.shape[1]) * size + votes.ravel()[places].astype(np.int64)
    used = np.bincount(codes) > 0
    entries = np.ones(len(codes), np.float32), (np.cumsum(used) - 1)[codes], np.append(0, np.cumsum(cast.sum(axis=1)))
    voters, classes = np.divmod(np.flatnonzero(used), size)
    return Signals(
        csr_array(entries, (len(votes), len(voters))), voters, classes, np.zeros(len(voters), np.bool_), size
    )


@kernel
def _predict(votes: Integers, weights: Floats, bias: Floats, probabilities: Floats, voted: Integers) -> bool:
    """One pass over the matrix, with no copy of it. False if a vote is out of range."""
    size = len(bias)
    scores = np.zeros(1 + size)
    for item in range(len(votes)):
        scores[1:] = bias
        cast = np.int64(0)
        for rule in range(votes.shape[1]):
            slot = np.int64(votes[item, rule]) + 1
            if not 0 <= slot <= size:
                return False
            scores[slot] += weights[rule, slot]
            cast |= slot
        voted[item] = cast != 0
        top, total = scores[1:].max(), 0.0
        for label in range(size):
            probabilities[item, label] = np.exp(scores[1 + label] - top)
            total += probabilities[item, label]
        for label in range(size):
            probabilities[item, label] /= total
    return True
