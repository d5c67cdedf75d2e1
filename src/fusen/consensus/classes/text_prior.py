"""What an item's text says of its class, going by the other items' votes."""

import numpy as np

from fusen.core.arrays import Floats
from fusen.learn.classifier import Classifier
from fusen.learn.classifier_training import Regression
from fusen.learn.instances import Instances

FOLDS = 3
_ITEMS_TO_FIT = 6000
_NEIGHBOURS = 8  # pairs from one text come together, and mostly stay in one fold


class TextPrior:
    """Cross-fitted classifiers: each item is read by one that never saw it, and so cannot echo its votes."""

    def __init__(self, instances: Instances, class_count: int) -> None:
        self._instances = instances
        self._labels = tuple(map(str, range(class_count)))
        # The fitted items are spread evenly, so that a large pool costs no more to fit than a middling one.
        self._fitted = np.arange(0, len(instances), -(-len(instances) // _ITEMS_TO_FIT))
        self._regression = Regression(instances.take(self._fitted))
        self._folds = np.arange(len(instances)) // np.clip(len(instances) // 100, 1, _NEIGHBOURS) % FOLDS
        self._classifiers: dict[int, Classifier] = {}

    def probabilities(self, targets: Floats, weights: Floats) -> Floats:
        found = np.empty(targets.shape)
        for fold in range(FOLDS):
            own = np.flatnonzero(self._folds == fold)
            others = (weights * (self._folds != fold))[self._fitted]
            classifier = self._classifiers[fold] = self._regression.fit(
                self._labels, targets[self._fitted], others, previous=self._classifiers.get(fold)
            )
            found[own] = classifier.probabilities(self._instances.take(own))
        return found
