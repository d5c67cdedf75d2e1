"""The classic strategies, which rank each text on its own by the probability of the model's best labelling.

Least confidence (Culotta and McCallum 2005) favours long texts. Dividing the log-probability by the length (MNLP;
Shen et al. 2018) favours very short ones.
"""

from collections.abc import Sequence

import numpy as np

from fusen.core.arrays import Floats
from fusen.learn import Features, Tagger, chain
from fusen.learn.classifier import Classifier
from fusen.learn.instances import Instances


def _least_likely(logs: Floats, sizes: Floats, normalised: bool, count: int) -> list[int]:
    order = np.argsort(logs / np.maximum(sizes, 1) if normalised else logs, kind="stable")
    chosen: list[int] = order[sizes[order] > 0][:count].tolist()
    return chosen


def texts_by_uncertainty(pool: Sequence[Features], tagger: Tagger, normalised: bool, count: int) -> list[int]:
    sizes = np.array([len(text.tokens) for text in pool], float)
    logs = [chain.best_path(tagger.scores(text), tagger.moves) if len(text.tokens) else 0.0 for text in pool]
    return _least_likely(np.array(logs), sizes, normalised, count)


def owners_by_uncertainty(
    instances: Instances, owners: Sequence[int], classifier: Classifier, normalised: bool, count: int
) -> list[int]:
    """For classes and relations, where a text's decisions take the place of its tokens."""
    probabilities = classifier.probabilities(instances)
    if classifier.multiple[0]:
        logs = np.log(np.maximum(probabilities, 1 - probabilities)).sum(axis=1)
    else:
        logs = np.log(probabilities.max(axis=1))
    totals, sizes = (np.bincount(owners, each).astype(float) for each in (logs, None))
    return _least_likely(totals, sizes, normalised, count)
