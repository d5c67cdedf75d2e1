"""The label model: a chain of true tags under each voter's errors, fitted by EM (Nguyen et al. 2017).

The chain's prior is first the frequency of each move, then, given features, a tagger that reads the text. Voters
make the same mistakes on the same words, so n of them count as n / (1 + r (n - 1)), as in a cluster sample; r is
how well the text predicts their consensus.
"""

import numpy as np

from fusen.consensus.spans.grid import Grid
from fusen.consensus.spans.text_prior import FEWEST_TEXTS, TextPrior
from fusen.consensus.spans.voters import Voters
from fusen.core import Span
from fusen.core.arrays import Floats
from fusen.learn.tags import BEGIN, INSIDE, OUTSIDE, SINGLE

_ITERATIONS = 3
_ROUNDS = 2
_ALLOWANCE = 0.9  # much more, and the tagger's own guesses feed on themselves
_HARDLY_CONFIRMED = 0.8
_SOFTENING = 0.7  # EM ends surer than it is right


def label_model(grid: Grid) -> list[list[Span]]:
    """Each poll's candidate spans with their probabilities."""
    voters, clamps, legal = Voters(grid), grid.clamps(), grid.tags.legal_moves()
    scores = np.log(grid.shares(voters.weights) + 1e-3) + clamps
    _, beliefs, counts = grid.expectations(scores, legal.astype(np.float64))
    for _ in range(_ITERATIONS):
        moves = (counts + 0.5) * legal
        moves /= moves.sum(axis=1, keepdims=True)
        scores = voters.evidence(beliefs) + clamps
        _, beliefs, counts = grid.expectations(scores, moves)
    if _is_readable(grid):
        text, voted, fixed = TextPrior(grid), beliefs, clamps + _allowance_for_silence(grid, voters)
        crowding = _crowding(grid, voters)
        for _ in range(_ROUNDS):
            prior, moves = text.refit(scores, moves)
            likeness = _agreement(grid, voted, grid.expectations(prior, moves)[1])
            trust = 1 / (1 + likeness * (crowding - 1))
            for _ in range(2):
                scores = prior + trust * voters.evidence(beliefs) + fixed
                beliefs = grid.expectations(scores, moves)[1]
        scores, moves = scores * _SOFTENING, moves**_SOFTENING
    return grid.candidates(scores, moves)


def _is_readable(grid: Grid) -> bool:
    texts = {poll.tokens.text for poll in grid.polls if len(poll.tokens)}
    return len(texts) >= FEWEST_TEXTS and all(poll.features for poll in grid.polls)


def _crowding(grid: Grid, voters: Voters) -> Floats:
    """A column of how many voters judge each token: its people, or as many sources as usually mark one together."""
    voices = voters.voices()
    people = np.repeat([len(poll.people) for poll in grid.polls], np.diff(grid.bounds))
    crowding: Floats = np.where(people > 0, people, max(1, voices.sum() / max(1, np.count_nonzero(voices))))
    return crowding[:, None].astype(np.float32)


def _agreement(grid: Grid, first: Floats, second: Floats) -> float:
    """From 0 to 1, how alike two sets of beliefs are about the edges and labels of spans."""
    edges = ~np.isin(grid.tags.places, (OUTSIDE, INSIDE))
    first, second = first[:, edges], second[:, edges]
    return float(2 * np.vdot(first, second) / (np.vdot(first, first) + np.vdot(second, second) + 1))


def _allowance_for_silence(grid: Grid, voters: Voters) -> Floats:
    """Scores in favour of a span where every source is silent.

    A tagger trained on sources inherits their gaps. As in capture and recapture, the less often independent
    sources find the same tokens, the more they must all have missed.
    """
    voices = voters.voices()
    unconfirmed = np.mean(voices[voices > 0] < 1.5) if voices.any() and grid.weak.all() else 0.0
    # Once for the span and once for each token, so that neither short nor long spans are favoured.
    favour = np.isin(grid.tags.places, (BEGIN, SINGLE)) * 1.0 + (grid.tags.places != OUTSIDE)
    allowance = _ALLOWANCE * min(1.0, (unconfirmed / _HARDLY_CONFIRMED) ** 2)
    return np.outer((voices == 0) * allowance, favour).astype(np.float32)
