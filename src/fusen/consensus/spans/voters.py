"""How voters err, as a sequence: after the Bayesian sequence combination of Simpson and Gurevych (2019).

A voter reads left to right. At a token outside their own spans they open a span of some label, or pass; at a
token in one they close it, or go on. Each choice depends on the token's true tag through tables of the voter's
own, so a span that is missed, mislabelled or cut short costs once, however long it is. A person is expected to
find most spans, so their passing is a vote against; a source's says only what its measured recall warrants.
"""

import numpy as np
from scipy.sparse import csr_array

from fusen.consensus.spans.grid import Grid
from fusen.core.arrays import Floats
from fusen.learn.tags import BEGIN, END, OUTSIDE, SINGLE

# What is believed of a voter before any evidence, and how many observations that belief is worth.
_PERSON_RECALL, _SOURCE_RECALL = 0.8, 0.6
_SPURIOUS, _WRONG_LABEL, _WRONG_EDGE = 0.005, 0.15, 0.1
_PRIOR_COUNT = 10.0
_ECHO_POWER = 8  # only a source that repeats nearly all of another's tags is its echo, and not merely right too


class Voters:
    """`weights` discounts sources that repeat one another, so that copies of a dictionary share one vote."""

    def __init__(self, grid: Grid) -> None:
        self._weak = grid.weak[:, None, None, None]
        voters, labels = len(grid.weak), len(grid.mark_tags.labels)
        places, owners = grid.mark_tags.places[grid.marks], grid.mark_tags.owners[grid.marks]
        free, inside = np.flatnonzero(np.isin(places, (OUTSIDE, BEGIN, SINGLE))), np.flatnonzero(places)
        opening = grid.casters * (labels + 1) + owners + 1
        closing = (grid.casters * labels + owners) * 2 + np.isin(places, (END, SINGLE))
        self._choices = [
            grid.tally(free, opening[free], voters * (labels + 1)),
            grid.tally(inside, closing[inside], voters * labels * 2),
        ]
        self._defaults = _default_tables(grid, self._choices[0])
        self._covered = grid.tally(inside, grid.casters[inside], voters)
        self.weights = _independence(grid)

    def voices(self) -> Floats:
        """How many independent voters mark each token."""
        voices: Floats = self._covered @ self.weights
        return voices

    def evidence(self, beliefs: Floats) -> Floats:
        """Fit the tables to beliefs about the true tags, and give the votes' log-likelihood under each tag."""
        scores = np.zeros_like(beliefs)
        for choices, default in zip(self._choices, self._defaults, strict=True):
            counts = (choices.T @ beliefs).reshape(default.shape)
            # A person of whom little is known is taken to be like the others.
            typical = _normalised(counts.sum(axis=0, where=~self._weak) + _PRIOR_COUNT * default)
            table = _normalised(counts + _PRIOR_COUNT * np.where(self._weak, default, typical))
            weighted = np.log(table) * self.weights[:, None, None, None]
            scores += choices @ weighted.reshape(-1, beliefs.shape[1]).astype(np.float32)
        return scores


def _independence(grid: Grid) -> Floats:
    """One over the number of sources that echo each source, itself included. People count in full."""
    entries = np.flatnonzero((grid.marks > 0) & grid.weak[grid.casters])
    claims = np.unique(grid.rows[entries] * len(grid.mark_tags) + grid.marks[entries], return_inverse=True)[1]
    made = csr_array((np.ones(len(entries)), (claims, grid.casters[entries])), (len(entries), len(grid.weak)))
    shared = (made.T @ made).toarray()
    echoes = (shared / np.maximum(1, shared.diagonal())[:, None]) ** _ECHO_POWER
    weights: Floats = 1 / np.maximum(1, echoes.sum(axis=1))
    return weights


def _default_tables(grid: Grid, openings: csr_array) -> list[Floats]:
    """For opening and for closing: voters × situations × choices × true tags.

    A source is expected to find a label as far as it marks that label at all, so the silence of a rule for dates
    says nothing of a name.
    """
    tags, voters, labels = grid.tags, len(grid.weak), len(grid.mark_tags.labels)
    outside, starts = tags.places == OUTSIDE, np.isin(tags.places, (BEGIN, SINGLE))
    marked = openings.sum(axis=0).reshape(voters, labels + 1)[:, 1:]
    by_anyone = np.count_nonzero((openings @ np.tile(np.eye(labels + 1, dtype=np.float32), (voters, 1)))[:, 1:], axis=0)
    by_anyone[-1] = by_anyone.sum()
    recalls = np.where(grid.weak[:, None], _SOURCE_RECALL * marked / np.maximum(1, by_anyone), _PERSON_RECALL)
    fits = np.where(np.arange(labels)[:, None] == tags.owners, 1 - _WRONG_LABEL, _WRONG_LABEL / labels)
    found = recalls[:, :, None] * fits
    found[grid.weak, -1] = recalls[grid.weak, -1, None] / 2  # a span of unknown type fits every label
    opens = found * np.where(starts, 1, _WRONG_EDGE * ~outside) + _SPURIOUS / labels
    closes = np.where(np.isin(tags.places, (END, SINGLE)), 1 - _WRONG_EDGE, np.where(outside, 0.5, _WRONG_EDGE))
    return [
        np.concatenate([1 - opens.sum(axis=1, keepdims=True), opens], axis=1)[:, None],
        np.broadcast_to(np.array([1 - closes, closes]), (voters, labels, 2, len(tags))),
    ]


def _normalised(counts: Floats) -> Floats:
    shares: Floats = counts / counts.sum(axis=-2, keepdims=True)
    return shares
