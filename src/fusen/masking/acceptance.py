"""Acceptance sampling with exact binomial bounds (Clopper and Pearson, Biometrika 1934)."""

from bisect import bisect_left
from dataclasses import dataclass

from scipy.special import betaincinv

from fusen.core import InputError

_LOWEST_RATE, _MOST_TOLERATED = 1e-4, 100


def bounds(leaks: int, checked: int, confidence: float) -> tuple[float, float]:
    """The lower and the upper bound on the share with a leak. Each is one-sided, and holds at this confidence."""
    lower = betaincinv(leaks, checked - leaks + 1, 1 - confidence) if leaks else 0
    upper = betaincinv(leaks + 1, checked - leaks, confidence) if leaks < checked else 1
    return float(lower), float(upper)


@dataclass(frozen=True, slots=True)
class PassMark:
    """Under `leak_rate` of the documents have a leak, at this `confidence`, though the sample may show `tolerated`."""

    leak_rate: float = 0.01
    confidence: float = 0.95
    tolerated: int = 0

    def __post_init__(self) -> None:
        if not _LOWEST_RATE <= self.leak_rate < 1:
            raise InputError(f"The leak rate must be at least {_LOWEST_RATE:.2%} and under 100%.")
        if not 0.5 <= self.confidence <= 0.9999:
            raise InputError("The confidence must be between 50% and 99.99%.")
        if not 0 <= self.tolerated <= _MOST_TOLERATED:
            raise InputError(f"Between 0 and {_MOST_TOLERATED} leaks can be tolerated.")


@dataclass(frozen=True, slots=True)
class Plan:
    """Check `size` of the `population`, and pass with up to `tolerated` leaks. Bounds are at this `confidence`."""

    population: int
    size: int
    tolerated: int
    confidence: float


def plan_for(mark: PassMark, population: int, earlier_rounds: int = 0) -> Plan:
    """The smallest sample that can show the mark; or else every document, whose share is then known exactly.

    Each further round may pass by luck only half as often, so that drawing again and again cannot win.
    """
    if not population:
        raise InputError("There are no documents to check. Import some first.")
    confidence = 1 - (1 - mark.confidence) / 2 ** min(earlier_rounds, 30)

    def suffices(size: int) -> bool:
        return bounds(mark.tolerated, size, confidence)[1] < mark.leak_rate

    size = bisect_left(range(population), True, key=suffices)
    if size < population:
        return Plan(population, size, mark.tolerated, confidence)
    too_many = bisect_left(range(population + 1), True, key=lambda leaks: leaks / population >= mark.leak_rate)
    return Plan(population, population, too_many - 1, confidence)
