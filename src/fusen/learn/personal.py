"""Personal models (Lin et al. 2019, AlpacaTag): the shared tagger under one annotator's tag-by-tag matrix.

A person's scores are the shared scores times their matrix, which starts as the identity. The matrix takes up what
is peculiar to them, so the shared tagger, trained through everyone's matrices, keeps what they have in common.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from fusen.core import Span
from fusen.core.arrays import Floats
from fusen.learn import chain
from fusen.learn.compiled import one_blas_thread
from fusen.learn.features import Features
from fusen.learn.lbfgs import minimize
from fusen.learn.tagger import Tagger
from fusen.learn.tagger_training import TrainingSet, fit_tagger

Answer = tuple[Features, Sequence[Span]]

_L2 = 10.0  # scores are some ten units apart, so a small step from the identity already changes decisions
_ITERATIONS = 20
_TOLERANCE = 1e-3
_ROUNDS = 2


def fit_matrix(tagger: Tagger, answers: Iterable[Answer]) -> Floats:
    """The matrix under which a person's answers are likeliest. With no answers it is the identity."""
    data = TrainingSet(tagger.labels)
    for features, spans in answers:
        data.add_spans(features, spans)
    identity = np.eye(len(data.tags), dtype=np.float32)
    if not data.examples:
        return identity
    targets = np.concatenate([target for _, target, _ in data.examples])
    bounds = np.cumsum([0, *(len(target) for _, target, _ in data.examples)])
    marked_moves = float(np.vdot(tagger.transitions, data.moves))

    def objective(point: Floats) -> tuple[float, Floats]:
        scores = shared @ (identity + point.reshape(identity.shape))
        log_z, marginals, _ = chain.expectations(scores, tagger.moves, bounds, np.ones(len(data.examples)))
        loss = log_z - float((scores * targets).sum(dtype=np.float64)) - marked_moves
        return loss + _L2 * float(point @ point), (shared.T @ (marginals - targets)).ravel() + 2 * _L2 * point

    with one_blas_thread():
        shared = np.concatenate([tagger.scores(features) for features, _, _ in data.examples])
        step = minimize(objective, np.zeros(identity.size, np.float32), _ITERATIONS, _TOLERANCE)
    return identity + step.reshape(identity.shape)


def personal_tagger(tagger: Tagger, matrix: Floats) -> Tagger:
    """A tagger that predicts what the matrix's owner would mark. Scores are linear, so the matrix is folded in."""
    dense = (tagger.dense.reshape(-1, len(matrix)) @ matrix).reshape(tagger.dense.shape)
    return replace(tagger, sparse=tagger.sparse @ matrix, dense=dense)


def fit_shared(tagger: Tagger, answers: Mapping[str, Sequence[Answer]]) -> tuple[Tagger, dict[str, Floats]]:
    """Starting from `tagger`, fit each person's matrix and the shared tagger in turn, on everyone's own answers."""
    for _ in range(_ROUNDS):
        data = TrainingSet(tagger.labels)
        for own in answers.values():
            first = len(data.examples)
            for features, spans in own:
                data.add_spans(features, spans)
            data.matrices |= dict.fromkeys(range(first, len(data.examples)), fit_matrix(tagger, own))
        if data.examples:
            tagger = fit_tagger(data, tagger, _ITERATIONS)
    return tagger, {person: fit_matrix(tagger, own) for person, own in answers.items()}
