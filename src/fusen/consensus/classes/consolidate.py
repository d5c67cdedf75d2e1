"""From ballots to a class per item, and to what a classifier should learn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fusen.consensus.classes.ballots import Ballots, normalised
from fusen.consensus.classes.combined import combine, only
from fusen.consensus.classes.dawid_skene import dawid_skene
from fusen.consensus.classes.reports import report_on_voters
from fusen.consensus.classes.targets import with_silent
from fusen.core import InputError
from fusen.core.arrays import Floats
from fusen.learn.instances import Instances

Method = Literal["model", "majority", "dawid-skene"]
METHODS: tuple[Method, ...] = get_args(Method)


@dataclass(frozen=True)
class ClassConsensus:
    """`probabilities` and `targets` are items × classes.

    An item that is not `labelled` has no vote: its probabilities are a guess, and must not be shown as its label.
    `reliabilities` holds each voter's expected share of right votes (NaN with no vote), and `confusions` their
    expected number of votes as voter × true class × class voted for. `targets` and `weights` are for `fit_classifier`.
    """

    probabilities: Floats
    labelled: NDArray[np.bool_]
    reliabilities: Floats
    confusions: Floats
    targets: Floats
    weights: Floats


def consolidate_classes(
    ballots: Ballots,
    class_count: int,
    instances: Instances | None = None,
    known: Mapping[int, int] | None = None,
    method: Method = "model",
    background: bool = False,
) -> ClassConsensus:
    """`instances` has a row per item, and lets the model read the text. `known` maps items to classes that are
    beyond doubt. `background` says that class 0 means "none of the others", as most items with no vote are."""
    if method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    if class_count < 1:
        raise InputError("There are no classes to choose from. Add one.")
    if instances is not None and len(instances) != ballots.item_count:
        raise InputError(f"There are {len(instances)} instances for {ballots.item_count} items. Describe every item.")
    signals, certain = ballots.signals(class_count), _one_hot(known or {}, ballots.item_count, class_count)
    settled = certain.sum(axis=1) > 0
    labelled = signals.voted | settled
    if method == "model":
        people = ballots.people[signals.voters]
        probabilities, targets, weights = combine(
            signals.select(~people), signals.select(people), certain, instances, background
        )
    else:
        # A confusion matrix tells nothing of a voter who only ever names one class.
        if method == "majority" or len(set(signals.voters.tolist())) == len(signals.voters):
            probabilities = normalised(np.where(settled[:, None], certain, signals.tallies()) + 1e-9)
        else:
            probabilities = softmax(dawid_skene(signals, only(certain)), axis=1)
        targets, weights = with_silent(probabilities, np.ones(len(labelled)), labelled, background)
    reports = report_on_voters(signals, probabilities, len(ballots.people))
    return ClassConsensus(probabilities, labelled, *reports, targets, weights)


def _one_hot(known: Mapping[int, int], item_count: int, class_count: int) -> Floats:
    certain = np.zeros((item_count, class_count), np.float32)
    for item, label in known.items():
        if not (0 <= item < item_count and 0 <= label < class_count):
            raise InputError(f"Known item {item} or its class {label} is out of range. Number both from 0.")
        certain[item, label] = 1
    return certain
