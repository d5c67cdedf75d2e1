"""L-BFGS (Liu and Nocedal 1989) in float32.

SciPy's works in float64 and handles bounds; with a million weights its own step costs several times the CRF's.
"""

from collections import deque
from collections.abc import Callable

import numpy as np

from fusen.core.arrays import Floats
from fusen.learn.compiled import kernel

_MEMORY = 4


@kernel
def _add_then_dot(target: Floats, factor: float, addend: Floats, other: Floats) -> float:
    """Add factor × addend to target, and give target · other, in one pass over memory."""
    total, scale = np.float32(0), np.float32(factor)
    for index in range(len(target)):
        target[index] += scale * addend[index]
        total += target[index] * other[index]
    return float(total)


def minimize(
    objective: Callable[[Floats], tuple[float, Floats]], point: Floats, iterations: int, tolerance: float
) -> Floats:
    """Descend until three steps together lower the value by less than `tolerance` of it."""
    value, gradient = objective(point)
    values = [value]
    history: deque[tuple[Floats, Floats, float]] = deque(maxlen=_MEMORY)
    for _ in range(iterations):
        direction = _direction(gradient, history)
        slope = float(direction @ gradient)
        for _ in range(20):
            moved = point + direction
            value, new_gradient = objective(moved)
            excess = value - values[-1] - slope
            if excess <= -0.9999 * slope:
                break
            # The minimum of the parabola through what is known, kept within safe bounds.
            shrink = float(np.clip(np.nan_to_num(-slope / (2 * excess)), 0.1, 0.5))
            direction *= shrink
            slope *= shrink
        else:
            break
        change = np.subtract(new_gradient, gradient, out=gradient)
        if (curvature := float(direction @ change)) > 0:
            history.append((direction, change, curvature))
        point, gradient = moved, new_gradient
        values.append(value)
        if len(values) > 3 and values[-4] - value <= tolerance * abs(value):
            break
    return point


def _direction(gradient: Floats, history: deque[tuple[Floats, Floats, float]]) -> Floats:
    """The two-loop recursion, with each update fused with the next dot product."""
    if not history:
        return gradient / -max(1.0, float(np.linalg.norm(gradient)))
    steps, changes, curvatures = zip(*history, strict=True)
    direction = -gradient
    product = float(steps[-1] @ direction)
    factors = [0.0] * len(history)
    for age in reversed(range(len(history))):
        factors[age] = product / curvatures[age]
        product = _add_then_dot(direction, -factors[age], changes[age], steps[age - 1] if age else changes[0])
    scale = curvatures[-1] / float(changes[-1] @ changes[-1])
    direction *= scale
    product *= scale
    for age in range(len(history)):
        following = changes[min(age + 1, len(history) - 1)]
        product = _add_then_dot(direction, factors[age] - product / curvatures[age], steps[age], following)
    return direction
