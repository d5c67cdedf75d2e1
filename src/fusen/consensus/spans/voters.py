"""How voters err, as a sequence: after the Bayesian sequence combination of Simpson and Gurevych (2019).

A voter reads left to right. At a token outside their own spans they open a span of some label, or pass; at a
token in one they close it, or go on. Each choice depends on the token's true tag through tables of the voter's
own, so a span that is missed, mislabelled or cut short costs once, however long it is.
"""

import numpy as np

from fusen.consensus.spans.grid import Grid
from fusen.core.arrays import Floats, Integers
from fusen.learn.tags import BEGIN, END, OUTSIDE, SINGLE

OWN = 10.0
COMMON = 3.0
SOURCE = 10.0
RECALL = 0.3
POWER = 8
CONTEXT = 1


class Voters:
    def __init__(self, grid: Grid) -> None:
        self._weak = grid.weak
        tags, marks = grid.tags, grid.mark_tags
        places, owners = marks.places[grid.marks], marks.owners[grid.marks]
        opens = np.isin(places, (BEGIN, SINGLE))
        earlier: Integers = np.cumsum(opens) - opens
        # Someone who has marked nothing so far may not be reading at all.
        awake = (earlier > earlier[grid.ballot_starts]) & ~grid.weak[grid.casters] & bool(CONTEXT)
        voters, labels = len(grid.weak), len(marks.labels)
        free, inside = np.flatnonzero(opens | (places == OUTSIDE)), np.flatnonzero(places != OUTSIDE)
        opening = (grid.casters * 2 + awake) * (labels + 1) + owners + 1
        closing = (grid.casters * labels + owners) * 2 + np.isin(places, (END, SINGLE))
        self._choices = [
            grid.tally(free, opening[free], voters * 2 * (labels + 1)),
            grid.tally(inside, closing[inside], voters * labels * 2),
        ]
        starts, ends = np.isin(tags.places, (BEGIN, SINGLE)), np.isin(tags.places, (END, SINGLE))
        kinds = np.where(np.arange(labels)[:, None] == tags.owners, 1.0, 0.15 / labels)
        kinds /= kinds.sum(axis=0)
        rates = np.where(starts, np.where(grid.weak, RECALL, 0.8)[:, None], np.where(tags.owners < 0, 0.005, 0.1))
        opened = np.concatenate([1 - rates[:, None], rates[:, None] * kinds], axis=1)
        closed = np.where(ends, 0.9, np.where(tags.owners < 0, 0.5, 0.1))
        self._defaults = [
            np.broadcast_to(opened[:, None], (voters, 2, labels + 1, len(tags))),
            np.broadcast_to(np.array([1 - closed, closed]), (voters, labels, 2, len(tags))),
        ]
        said = grid.tally(inside, grid.casters[inside], voters)
        shared = (said.T @ said).toarray()
        echoes = (shared / np.maximum(1, shared.diagonal())[:, None]) ** POWER
        self._weights = np.where(grid.weak, 1 / np.maximum(1, echoes @ grid.weak), 1)

    def evidence(self, beliefs: Floats) -> Floats:
        """Fit the tables to beliefs about the true tags, and give the votes' log-likelihood under each tag."""
        scores = np.zeros_like(beliefs)
        for choices, default in zip(self._choices, self._defaults, strict=True):
            counts = (choices.T @ beliefs).reshape(default.shape)
            common = _normalised(counts[~self._weak].sum(axis=0) + COMMON * default)
            prior = np.where(self._weak[:, None, None, None], SOURCE * default, OWN * common)
            table = np.log(_normalised(counts + prior)) * self._weights[:, None, None, None]
            scores += choices @ table.reshape(-1, beliefs.shape[1]).astype(np.float32)
        return scores


def _normalised(counts: Floats) -> Floats:
    shares: Floats = counts / counts.sum(axis=-2, keepdims=True)
    return shares
