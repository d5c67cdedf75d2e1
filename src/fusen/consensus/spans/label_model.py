"""The label model: a chain of true tags under each voter's errors, fitted by EM."""

from collections.abc import Sequence

import numpy as np

from fusen.consensus.spans.grid import Grid
from fusen.consensus.spans.text_prior import TextPrior
from fusen.consensus.spans.values import Poll
from fusen.consensus.spans.voters import Voters
from fusen.core import Span

ITERATIONS = 5
ROUNDS = 1
_FEWEST_TEXTS = 30


def label_model(polls: Sequence[Poll], labels: Sequence[str]) -> list[list[Span]]:
    """Each poll's candidate spans with their probabilities."""
    grid = Grid(polls, labels)
    voters, clamps, legal = Voters(grid), grid.clamps(), grid.tags.legal_moves()
    beliefs, counts = grid.expectations(np.log(grid.shares() + 1e-3) + clamps, legal.astype(np.float64))
    for _ in range(ITERATIONS):
        moves = (counts + 0.5) * legal
        moves /= moves.sum(axis=1, keepdims=True)
        scores = voters.evidence(beliefs) + clamps
        beliefs, counts = grid.expectations(scores, moves)
    if (
        all(poll.features for poll in polls)
        and len({poll.tokens.text for poll in polls if len(poll.tokens)}) >= _FEWEST_TEXTS
    ):
        text = TextPrior(grid)
        for _ in range(ROUNDS):
            prior, moves = text.refit(scores, moves)
            for _ in range(ITERATIONS):
                scores = prior + voters.evidence(beliefs) + clamps
                beliefs, _ = grid.expectations(scores, moves)
    return grid.candidates(scores, moves)
