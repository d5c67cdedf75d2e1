"""How far an F1 from a few documents can be trusted: the Bayesian bootstrap (Rubin 1981) over documents."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from fusen.core.arrays import Floats
from fusen.metrics.scores import Counts

LEVEL = 0.9
_DRAWS = 2000
_PRIOR = 0.5  # half a document each way, so that a few flawless ones do not give an interval of no width


@dataclass(frozen=True, slots=True)
class Interval:
    value: float
    low: float
    high: float


def _draws(*systems: Sequence[Counts]) -> list[tuple[float, Floats]]:
    """Each system's F1, and its F1 under the same random weights of the documents."""
    random = np.random.default_rng(0)
    weights = random.exponential(size=(_DRAWS, len(systems[0])))
    found = []
    for counts in systems:
        hits = np.array([2 * each.tp for each in counts], float)
        sizes = hits + [each.fp + each.fn for each in counts]
        right, wrong = max(2.0, sizes.mean()) * random.gamma(_PRIOR, size=(2, _DRAWS))
        found.append((sum(counts, Counts()).f1, (weights @ hits + right) / (weights @ sizes + right + wrong)))
    return found


def _interval(value: float, draws: Floats) -> Interval:
    low, high = np.quantile(draws, [(1 - LEVEL) / 2, (1 + LEVEL) / 2]).tolist()
    return Interval(value, min(low, value), max(high, value))


def f1_interval(counts: Sequence[Counts]) -> Interval:
    """`counts` has one entry per document."""
    return _interval(*_draws(counts)[0])


def gain_interval(before: Sequence[Counts], after: Sequence[Counts]) -> Interval:
    """The rise in F1 from one model to another, on the same documents."""
    (earlier, earlier_draws), (later, later_draws) = _draws(before, after)
    return _interval(later - earlier, later_draws - earlier_draws)
