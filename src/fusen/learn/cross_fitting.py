"""Out-of-fold predictions: each text is tagged by a tagger that never saw its labels."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from fusen.core import InputError, Progress, Span, no_progress
from fusen.core.arrays import Floats
from fusen.learn.compiled import one_blas_thread
from fusen.learn.features import Features
from fusen.learn.tagger import Tagger
from fusen.learn.tagger_training import ITERATIONS, TrainingSet, fit_tagger


@dataclass(frozen=True, slots=True)
class HeldOut:
    """What a tagger that did not see a text makes of it. `marginals` is tokens × tags."""

    fold: int
    marginals: Floats
    spans: list[Span]


def assign_folds(texts: Sequence[Features], count: int, seed: int = 0) -> list[int]:
    """Deal texts into at most `count` folds. Copies of a text share a fold, or one would give the other away."""
    distinct = list(dict.fromkeys(each.tokens.text for each in texts if len(each.tokens)))
    if min(count, len(distinct)) < 2:
        raise InputError("Cross-validation needs at least two folds and two different labelled texts.")
    folds = dict(zip(distinct, (np.random.default_rng(seed).permutation(len(distinct)) % count).tolist(), strict=True))
    return [folds.get(each.tokens.text, 0) for each in texts]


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


def out_of_fold(
    texts: Sequence[Features],
    spans: Sequence[Sequence[Span]],
    labels: Sequence[str],
    folds: int = 5,
    seed: int = 0,
    progress: Progress = no_progress,
) -> list[HeldOut]:
    """One prediction per text, over its own tokens and the tags of `TagSet(labels)`."""
    assigned = assign_folds(texts, folds, seed)
    found = {}
    for fold, tagger in enumerate(fit_folds(labels, assigned, lambda data, at: data.add_spans(texts[at], spans[at]))):
        with one_blas_thread():
            for at, text in enumerate(texts):
                if assigned[at] == fold:
                    scores = tagger.scores(text)
                    found[at] = HeldOut(fold, tagger.expectations(scores)[0], tagger.spans(text, scores))
        progress(assigned.count(fold))
    return [found[at] for at in range(len(texts))]
