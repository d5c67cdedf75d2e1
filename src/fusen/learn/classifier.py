"""A trained logistic regression over documents or pairs of spans."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from scipy.special import expit, softmax

from fusen.core import InputError
from fusen.core.arrays import Floats, Integers
from fusen.learn.features import look_up
from fusen.learn.instances import Instances

ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Classifier:
    """`sparse` has a row per key and a last one of zeros for unknown keys; `dense` maps a vector, less `center`,
    to scores. `multiple` holds one flag: whether each label is its own yes or no. A label is chosen by how its
    probability compares with its entry in `thresholds`."""

    labels: tuple[str, ...]
    keys: Integers
    sparse: Floats
    center: Floats
    dense: Floats
    bias: Floats
    thresholds: Floats
    multiple: NDArray[np.bool_]

    def probabilities(self, instances: Instances) -> Floats:
        """A matrix of instances × labels."""
        if len(instances) and instances.vectors.shape[1] != len(self.center):
            raise InputError("The classifier was trained with another encoder, or not on this kind. Train again.")
        entries = (instances.values, look_up(self.keys, instances.keys), instances.bounds)
        scores = csr_array(entries, (len(instances), len(self.sparse))) @ self.sparse + self.bias
        for start in range(0, len(instances), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            scores[rows] += (instances.vectors[rows] - self.center) @ self.dense
        probabilities: Floats = expit(scores) if self.multiple[0] else softmax(scores, axis=1)
        return probabilities

    def decide(self, probabilities: Floats) -> NDArray[np.bool_]:
        """Which labels each row gets, as a mask: exactly one, or with `multiple` any number."""
        if self.multiple[0]:
            return probabilities >= self.thresholds
        best: Integers = np.argmax(probabilities / self.thresholds, axis=1)
        return np.eye(len(self.labels), dtype=np.bool_)[best]
