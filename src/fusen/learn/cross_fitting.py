"""Folds, and taggers that never saw the fold that they tag."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from fusen.core import InputError
from fusen.learn.tagger import Tagger
from fusen.learn.tagger_training import ITERATIONS, TrainingSet, fit_tagger


def assign_folds(texts: Sequence[str], count: int) -> list[int]:
    """Deal texts into at most `count` folds. Copies of a text share a fold, or one would give the other away."""
    distinct = list(dict.fromkeys(text for text in texts if text.strip()))
    if min(count, len(distinct)) < 2:
        raise InputError("Cross-validation needs at least two folds and two different labelled texts.")
    folds = dict(zip(distinct, (np.random.default_rng(0).permutation(len(distinct)) % count).tolist(), strict=True))
    return [folds.get(text, 0) for text in texts]


def fit_folds(
    labels: Sequence[str],
    folds: Sequence[int],
    teach: Callable[[TrainingSet, int], None],
    previous: Sequence[Tagger] = (),
    iterations: int = ITERATIONS,
) -> Iterable[Tagger]:
    """Yield, for each fold, a tagger trained on the others. `teach` adds the text at a position to a training set.

    Each starts from its own predecessor in `previous`: any other has seen the fold.
    """
    for held_out in range(max(folds) + 1):
        data = TrainingSet(labels)
        for position, fold in enumerate(folds):
            if fold != held_out:
                teach(data, position)
        yield fit_tagger(data, previous[held_out] if previous else None, iterations)
