"""From ballots to a class per item, and to what a classifier should learn."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fusen.consensus.classes.ballots import Ballots, Signals
from fusen.consensus.classes.dawid_skene import dawid_skene
from fusen.consensus.classes.reports import report_on_voters
from fusen.consensus.classes.rule_weights import class_prior, rule_weights
from fusen.core import InputError
from fusen.core.arrays import Floats
from fusen.learn.instances import Instances

Method = Literal["model", "majority", "dawid-skene"]
METHODS: tuple[Method, ...] = get_args(Method)

HABITS = 0.5
"""People stumble over the same hard items, which full confusion matrices mistake for each one's own habit."""
_RULED_OUT = -1e4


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
    if method == "majority":
        tallies = np.where(settled[:, None], certain, signals.tallies()) + 1e-9
        probabilities = tallies / tallies.sum(axis=1, keepdims=True)
    elif method == "dawid-skene":
        scores = np.log(class_prior(signals)) + _only(certain)
        probabilities = softmax(scores + dawid_skene(signals, scores), axis=1)
    else:
        people = ballots.people[signals.voters]
        probabilities = _model(signals.select(~people), signals.select(people), certain, background)
    labelled = signals.voted | settled
    if background:
        probabilities[~labelled] = np.eye(class_count)[0]
    reports = report_on_voters(signals, probabilities, len(ballots.people))
    return ClassConsensus(probabilities, labelled, *reports, probabilities, (labelled | background).astype(np.float32))


def _one_hot(known: Mapping[int, int], item_count: int, class_count: int) -> Floats:
    certain = np.zeros((item_count, class_count), np.float32)
    for item, label in known.items():
        if not (0 <= item < item_count and 0 <= label < class_count):
            raise InputError(f"Known item {item} or its class {label} is out of range. Number both from 0.")
        certain[item, label] = 1
    return certain


def _only(support: Floats) -> Floats:
    """Scores that rule out the classes with no support, on the items where some class has any."""
    return np.where((support > 0) | ~support.any(axis=1, keepdims=True), 0, _RULED_OUT)


def _model(rules: Signals, people: Signals, certain: Floats, background: bool) -> Floats:
    answers = np.where(certain.any(axis=1, keepdims=True), certain, people.tallies())
    answers /= np.maximum(answers.sum(axis=1, keepdims=True), 1e-9)
    prior = class_prior(rules, background)
    # Rules and the text can side with one person against another, but never overrule them all.
    scores = np.log(prior) + rules.cast @ rule_weights(rules, prior, rules.counts(answers)) + _only(answers)
    probabilities: Floats = softmax(scores + dawid_skene(people, scores, HABITS), axis=1)
    return probabilities
