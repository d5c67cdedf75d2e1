"""The default method: rules, people and the text as independent evidence about each item's class.

A classifier of the text takes the place of the classes' prior, and is fitted to the consensus in turn, as in Raykar
et al. 2010, "Learning From Crowds". Its guesses on items that no rule reaches are learnt from in the next round.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from fusen.consensus.classes.ballots import Signals, normalised
from fusen.consensus.classes.dawid_skene import dawid_skene
from fusen.consensus.classes.rule_weights import rule_weights
from fusen.consensus.classes.targets import weak_targets
from fusen.consensus.classes.text_prior import TextPrior
from fusen.core.arrays import Floats
from fusen.learn.instances import Instances

ROUNDS = 2
HABITS = 0.25
"""People stumble over the same hard items, which full confusion matrices mistake for each one's own habit."""
EXAMPLES_TO_TRUST = 30
"""With this many items of a class, the text counts half: it knows nothing of a class that it has hardly met."""
_RULED_OUT = -1e4


def only(support: Floats) -> Floats:
    """Scores that rule out the classes with no support, on the items where some class has any."""
    return np.where((support > 0) | ~support.any(axis=1, keepdims=True), 0, _RULED_OUT)


def combine(
    rules: Signals, people: Signals, certain: Floats, instances: Instances | None, background: bool
) -> tuple[Floats, Floats, Floats]:
    """Each item's probabilities, training target and weight. `certain` has a 1 at each known class."""
    answers = normalised(np.where(certain.any(axis=1, keepdims=True), certain, people.tallies()))
    answered = answers.sum(axis=1) > 0
    prior, evidence = rule_weights(rules, rules.counts(answers), background)
    # Rules and the text can side with one person against another, but never overrule them all.
    votes = rules.cast @ evidence + only(answers)

    def settle(text: Floats, trust: Floats, weak: NDArray[np.bool_]) -> tuple[Floats, Floats, Floats]:
        scores = votes + trust * text
        probabilities = softmax(dawid_skene(people, scores + (1 - trust) * np.log(prior), HABITS), axis=1)
        targets, weights = weak_targets(scores, prior, weak & ~answered, background)
        return probabilities, np.where(answered[:, None], probabilities, targets), np.where(answered, 1, weights)

    probabilities, targets, weights = settle(np.zeros(1), np.zeros(1), rules.voted)
    # Against a background, a classifier that learnt from rules only repeats them: there it just settles disputes.
    self_trained = not background and bool((rules.voted & ~answered).any())
    disputed = np.count_nonzero(answers, axis=1) > 1
    voted, leading = rules.voted | answered, probabilities.argmax(axis=1)
    sizes = np.bincount(leading[voted], minlength=len(prior))
    if instances is None or not (self_trained or disputed.any()) or np.count_nonzero(sizes) < 2:
        return probabilities, targets, weights
    met = np.where(voted, sizes[leading], np.sort(sizes)[-2]) * (self_trained | disputed)
    trust, reader = (met / (met + EXAMPLES_TO_TRUST))[:, None], TextPrior(instances, len(prior))
    for _ in range(ROUNDS):
        text = np.log(reader.probabilities(targets, weights) + 1e-3)
        probabilities, targets, weights = settle(text, trust, rules.voted | self_trained)
    return probabilities, targets, weights
