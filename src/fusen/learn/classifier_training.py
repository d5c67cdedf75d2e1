"""Fitting the classifier to probabilistic labels, by L2-regularised cross-entropy."""

import numpy as np

from fusen.core import InputError
from fusen.core.arrays import Floats, Integers
from fusen.learn.classifier import ROWS_AT_ONCE, Classifier
from fusen.learn.compiled import kernel, one_blas_thread
from fusen.learn.features import look_up
from fusen.learn.instances import Instances
from fusen.learn.lbfgs import minimize

SPARSE_SCALE = 3.0
VECTOR_SCALE = 5.0
BIAS_SCALE = 2.0
"""The prior deviation of a score's three parts."""
_HIGHEST_THRESHOLD = 0.4
_EXAMPLES_TO_TRUST = 200
_ITERATIONS = 100
_TOLERANCE = 1e-3
_LEVELS_PER_DEVIATION = 24  # training holds vectors as int8: a quarter of the memory to read at each step


@kernel
def _score(scores: Floats, weights: Floats, columns: Integers, values: Floats, vector: Floats) -> None:
    """A label's row of `weights` starts with those of the vector, whose last entry is a constant."""
    for label in range(len(scores)):
        own, total = weights[label], np.float32(0)
        for index in range(len(vector)):
            total += own[index] * vector[index]
        for index in range(len(columns)):
            total += own[columns[index]] * values[index]
        scores[label] = total


@kernel
def _cross_entropy(scores: Floats, target: Floats, multiple: bool) -> float:
    """Give the loss, and turn `scores` into its gradient."""
    loss = 0.0
    if multiple:
        for label in range(len(scores)):
            loss += np.logaddexp(0.0, scores[label]) - scores[label] * target[label]
            scores[label] = 1 / (1 + np.exp(-scores[label])) - target[label]
        return loss
    top, total = scores.max(), 0.0
    for label in range(len(scores)):
        loss += (top - scores[label]) * target[label]
        scores[label] = np.exp(scores[label] - top)
        total += scores[label]
    for label in range(len(scores)):
        scores[label] = scores[label] / total - target[label]
    return loss + float(np.log(total))


@kernel
def _add_gradients(
    gradient: Floats,
    point: Floats,
    rows: tuple[Integers, Floats, Integers, Integers, Floats],
    targets: Floats,
    weights: Floats,
    multiple: bool,
) -> float:
    """One pass over the rows, each of which is scored and differentiated while it is in the processor's cache."""
    all_columns, all_values, bounds, levels, scales = rows
    errors, vector, loss = np.empty(len(point), np.float32), np.empty(len(scales), np.float32), 0.0
    for row in np.flatnonzero(weights):
        columns, values = all_columns[bounds[row] : bounds[row + 1]], all_values[bounds[row] : bounds[row + 1]]
        for index in range(len(vector)):
            vector[index] = np.float32(levels[row, index]) * scales[index]
        _score(errors, point, columns, values, vector)
        loss += weights[row] * _cross_entropy(errors, targets[row], multiple)
        for label in range(len(point)):
            own, error = gradient[label], errors[label] * weights[row]
            if abs(error) > 1e-6:
                for index in range(len(vector)):
                    own[index] += error * vector[index]
                for index in range(len(columns)):
                    own[columns[index]] += error * values[index]
    return loss


class Regression:
    """Instances made ready for fitting, once for any number of targets. The weights' prior is a unit sphere."""

    def __init__(self, instances: Instances) -> None:
        count, self._width = instances.vectors.shape
        sample = instances.vectors[:: 1 + count // 2000].astype(np.float32)
        self._center, deviation = sample.mean(axis=0), sample.std(axis=0)
        # The floor keeps a dimension that happens not to vary in a few rows from being blown up.
        self._to_levels = _LEVELS_PER_DEVIATION / (deviation + 0.1 * deviation.sum() / max(1, self._width) + 1e-2)
        levels = np.ones((count, self._width + 1), np.int8)
        for start in range(0, count, ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            levels[rows, :-1] = np.rint(((instances.vectors[rows] - self._center) * self._to_levels).clip(-127, 127))
        scale = VECTOR_SCALE / _LEVELS_PER_DEVIATION / np.sqrt(max(1, self._width))
        self._scales = np.array([scale] * self._width + [BIAS_SCALE], np.float32)
        self._keys, columns = np.unique(instances.keys, return_inverse=True)
        columns = (columns + self._width + 1).astype(np.uint32)
        self._rows = (columns, instances.values * np.float32(SPARSE_SCALE), instances.bounds, levels, self._scales)

    def fit(
        self,
        labels: tuple[str, ...],
        targets: Floats,
        weights: Floats,
        multiple: bool = False,
        previous: Classifier | None = None,
        background: bool = False,
    ) -> Classifier:
        """As `fit_classifier`. Rows of weight 0 cost no time."""
        targets, weights = np.ascontiguousarray(targets, np.float32), np.ascontiguousarray(weights, np.float32)
        start = self._start(labels, previous)

        def objective(point: Floats) -> tuple[float, Floats]:
            gradient = point.copy()
            shaped = gradient.reshape(start.shape), point.reshape(start.shape)
            loss = _add_gradients(*shaped, self._rows, targets, weights, multiple)
            return loss + float(point @ point) / 2, gradient

        with one_blas_thread():
            point = minimize(objective, start.ravel(), _ITERATIONS, _TOLERANCE).reshape(start.shape).T
        dense = np.ascontiguousarray(point[: self._width + 1]) * self._scales[:, None]
        return Classifier(
            labels,
            self._keys,
            np.ascontiguousarray(np.pad(point[self._width + 1 :] * SPARSE_SCALE, ((0, 1), (0, 0)))),
            self._center,
            dense[:-1] * self._to_levels[:, None],
            dense[-1],
            _thresholds(targets, weights, multiple, background),
            np.array([multiple]),
        )

    def _start(self, labels: tuple[str, ...], previous: Classifier | None) -> Floats:
        """The point at which an earlier classifier for the same labels stood, or else the origin."""
        point = np.zeros((len(labels), self._width + 1 + len(self._keys)), np.float32)
        if previous and previous.labels == labels and len(previous.center) == self._width:
            bias = previous.bias + (self._center - previous.center) @ previous.dense
            point[:, : self._width + 1] = np.vstack([previous.dense / self._to_levels[:, None], bias]).T / self._scales
            point[:, self._width + 1 :] = previous.sparse[look_up(previous.keys, self._keys)].T / SPARSE_SCALE
        return point


def _thresholds(targets: Floats, weights: Floats, multiple: bool, background: bool) -> Floats:
    """F1 peaks at a threshold of half its own value (Lipton et al. 2014), which is about a rare label's share while
    the model knows little. With no gold to measure F1, the threshold rises from there as examples of the label come."""
    if not multiple and not background:
        return np.ones(targets.shape[1], np.float32)
    sought = targets if multiple else 1 - targets[:, :1]
    shares = (weights @ sought + 0.5) / (weights.sum() + 1)
    inexperience = _EXAMPLES_TO_TRUST / (_EXAMPLES_TO_TRUST + sought[weights > 0].sum(axis=0))
    thresholds: Floats = np.minimum(shares ** ((1 + inexperience) / 2), _HIGHEST_THRESHOLD, dtype=np.float32)
    if multiple:
        return thresholds
    return np.append(1 - thresholds, np.repeat(thresholds, targets.shape[1] - 1))


def fit_classifier(
    instances: Instances,
    labels: tuple[str, ...],
    targets: Floats,
    weights: Floats | None = None,
    multiple: bool = False,
    previous: Classifier | None = None,
    background: bool = False,
) -> Classifier:
    """Learn `targets`, a matrix of instances × labels whose rows add up to 1 unless `multiple`.

    A weight of 1 is worth one person's answer. `background` says that the first label means "none of the others",
    as for relations: decisions then serve F1 on the others rather than accuracy. `previous` only saves time.
    """
    weights = np.ones(len(instances), np.float32) if weights is None else np.asarray(weights)
    if np.shape(targets) != (len(instances), len(labels)) or weights.shape != (len(instances),):
        raise InputError(
            f"Targets of shape {np.shape(targets)} and weights of shape {weights.shape} do not fit "
            f"{len(instances)} instances and {len(labels)} labels. Give a row and a weight for each instance."
        )
    if not labels or not weights.any():
        raise InputError("There is nothing to learn from. Label an example, or add a rule that matches one.")
    if not weights.all():
        used = np.flatnonzero(weights)
        instances, targets, weights = instances.take(used), targets[used], weights[used]
    return Regression(instances).fit(labels, targets, weights, multiple, previous, background)
