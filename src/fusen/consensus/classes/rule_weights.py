"""How far each rule can be trusted, from how often rules fire together.

A signal of strength u is right with probability u, and otherwise fires regardless of the class. If two signals err
independently, they fire together 1 + u₁u₂K times as often as by chance, where K is -1 if they contradict each other
and positive if they agree. Strengths are fitted to those ratios by weighted least squares: a method of moments, as
in Ratner et al. 2019, "Training Complex Models with Multi-Task Weak Supervision". Unlike a likelihood fitted by EM,
it cannot drift to clusters that are not the classes, and where rules do not overlap it keeps its prior.

Signals that agree more often than their strengths explain are copies in part, and share one vote between them.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from fusen.consensus.classes.ballots import Signals, normalised
from fusen.core.arrays import Floats, Integers

PRIOR_STRENGTH = 0.8
PRIOR_WEIGHT = 10.0
"""The inverse variance of a strength about its prior."""
MISFIT = 0.4
"""How far a pair's ratio may be off however many items there are, since no two rules are quite independent."""
AGREEMENT_WEIGHT = 0.4
"""Agreement says less than conflict does, as rules for one class often look at the same words."""
EVENNESS = 0.25
"""The part of one-label rules' votes that is spread over all classes to form the prior."""
TRUSTED_ITEMS = 10
"""How many items with a trusted label weigh as much as all that the other rules say about a signal."""
CUE_DISCOUNT = 0.75
"""A cue for a relation sets rules off on every pair around it, which comparing the rules cannot reveal."""
_STRENGTHS = (0.02, 0.95)
_ITERATIONS = 50


def _by_chance(
    together: Floats, item_count: int, voters: Integers, several: NDArray[np.bool_]
) -> tuple[Floats, Floats]:
    """How often each pair would fire together if neither knew the class, and if one copied the other.

    A rule with one label speaks by firing at all. A rule with several is compared only where it votes: where that
    is says little, and rules that look at the same items would else seem to copy each other.
    """
    siblings = csr_array(voters[:, None] == voters)
    within = np.where(several, together @ siblings, together.diagonal()[:, None])
    scopes = np.where(several, siblings @ together.diagonal(), item_count)
    shared = np.where(several[:, None], siblings @ within, scopes)
    return within * within.T / np.maximum(shared, 1) * (voters[:, None] != voters), np.sqrt(within * within.T)


def _shares(together: Floats, explained: Floats, most: Floats, agreeing: NDArray[np.bool_]) -> Floats:
    """The part of a vote that each signal keeps: 1 if it has no copies, 1/n if it is one of n exact ones."""
    explained = np.minimum(explained, 0.95 * most)
    likeness = np.clip((together - explained) / np.maximum(most - explained, 1e-9), 0, 1) * agreeing
    shares: Floats = 1 / np.maximum((likeness**2).sum(axis=1), 1)
    return shares


def _class_prior(
    signals: Signals, fired: Floats, strengths: Floats, several: NDArray[np.bool_], background: bool
) -> Floats:
    """The classes' shares of the votes.

    Of a rule with several labels, the votes count that were not cast by chance. Those of one-label rules also reflect
    which rules were easy to write, so they are partly spread evenly. Half of all silence counts for a background.
    """
    spread = normalised(signals.supports)
    evened = spread if background else (1 - EVENNESS) * spread + EVENNESS / signals.class_count
    counts = fired @ np.where(several[:, None], strengths[:, None] * spread, evened)
    prior: Floats = (counts + 1) / (counts + 1).sum()
    if background:
        silent = 1 - signals.voted.sum() / max(1, len(signals.voted))
        prior *= 1 - silent / 2
        prior[0] += silent / 2
    return prior


def rule_weights(signals: Signals, trusted: Floats | None = None, background: bool = False) -> tuple[Floats, Floats]:
    """The classes' prior, and as signals × classes the log-likelihood ratio that each signal adds.

    `trusted` is how often each signal was given on each true class, among items whose class is known.
    """
    together, item_count = (signals.cast.T @ signals.cast).toarray().astype(np.float64), signals.cast.shape[0]
    several = np.bincount(signals.voters)[signals.voters] > 1
    expected, most = _by_chance(together, item_count, signals.voters, several)
    excess = together / np.maximum(expected, 1e-9) - 1
    certainty = expected / (1 + MISFIT**2 * expected)
    # A rule that fires more often than its class occurs must often be wrong, so a broad one starts out weaker.
    assumed = strengths = PRIOR_STRENGTH * np.where(several, 1, 1 - together.diagonal() / max(1, item_count))
    for _ in range(_ITERATIONS):
        prior = _class_prior(signals, together.diagonal(), strengths, several, background)
        chance = np.clip(signals.supports @ prior, 1e-6, 1 - 1e-6)
        kinship = (signals.supports * prior) @ signals.supports.T / np.outer(chance, chance) - 1
        agreeing = kinship > 0
        shares = _shares(together, expected * (1 + kinship * np.outer(strengths, strengths)), most, agreeing)
        slopes = kinship * strengths
        weighted = certainty * shares * slopes * np.where(agreeing, AGREEMENT_WEIGHT / np.maximum(kinship, 1) ** 2, 1)
        fitted = PRIOR_WEIGHT * assumed + (weighted * excess).sum(axis=1)
        fitted /= PRIOR_WEIGHT + (weighted * slopes).sum(axis=1)
        strengths = (strengths + fitted.clip(*_STRENGTHS)) / 2
    if background:
        # Long or crowded texts set off rules of both kinds, which would pass for a fault of the one that says "none".
        # And however rare the other classes are, a vote for one that nothing opposes should beat the background.
        strengths = np.where(
            signals.supports[:, 0], np.maximum(strengths, assumed), np.maximum(CUE_DISCOUNT * strengths, 0.5)
        )
    if trusted is not None:
        right, seen = (trusted * signals.supports).sum(axis=1), trusted.sum(axis=1)
        measured = (right - chance * seen) / (1 - chance)
        strengths = np.clip((TRUSTED_ITEMS * strengths + measured) / (TRUSTED_ITEMS + seen), *_STRENGTHS)
    ratios = shares * np.log1p(strengths / (1 - strengths) / chance)
    return prior, (ratios[:, None] * signals.supports).astype(np.float32)
