"""Dawid and Skene (1979) over tokens: a baseline.

Each token has a true tag, and each voter a matrix that gives the tag they mark for every true one. Tokens are
independent while the matrices are fitted by EM; only the decoding keeps to legal sequences.
"""

import numpy as np
from scipy.special import softmax

from fusen.consensus.spans.grid import Grid
from fusen.core import Span

_ITERATIONS = 10
_SMOOTHING = 0.01


def dawid_skene(grid: Grid) -> list[list[Span]]:
    """Each poll's candidate spans with their probabilities."""
    voters, marks = len(grid.weak), len(grid.mark_tags)
    votes = grid.tally(np.arange(len(grid.marks)), grid.casters * marks + grid.marks, voters * marks)
    beliefs, clamps = grid.shares(np.ones(voters)), grid.clamps()
    for _ in range(_ITERATIONS):
        counts = (votes.T @ beliefs).reshape(voters, marks, -1) + _SMOOTHING
        confusions = np.log(counts / counts.sum(axis=1, keepdims=True)).reshape(voters * marks, -1)
        scores = votes @ confusions + np.log(beliefs.sum(axis=0) + _SMOOTHING) + clamps
        beliefs = softmax(scores, axis=1)
    return grid.candidates(scores, grid.tags.legal_moves().astype(np.float64))
