"""A trained linear-chain CRF over a text's features."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fusen.core import Span, without_overlaps
from fusen.core.arrays import Floats, Integers
from fusen.learn import chain
from fusen.learn.compiled import kernel
from fusen.learn.features import Features, look_up
from fusen.learn.tags import TagSet

SPAN_FLOOR = 0.27
"""The probability above which a span is predicted. F1 peaks well below one half, as a span's probability is
shared with its variants in type and extent."""

_ROWS_AT_ONCE = 4096


class Tuning(NamedTuple):
    """What was chosen on held-out texts, when there were so many labelled `tokens`: the `strength` of the
    regularisation, and the line that maps a span's log-odds to calibrated ones."""

    strength: float = 2.0
    slope: float = 1.0
    intercept: float = 0.0
    tokens: float = 0


def log_odds(probabilities: Floats) -> Floats:
    bounded = probabilities.clip(1e-4, 1 - 1e-4)
    odds: Floats = np.log(bounded / (1 - bounded))
    return odds


@kernel
def add_scores(scores: Floats, sparse: Floats, rows: Integers, projected: Floats, bounds: Integers) -> None:
    """Add each token's sparse weights, and what its own, previous and next vector contribute."""
    count = scores.shape[1]
    for sequence in range(len(bounds) - 1):
        for token in range(bounds[sequence], bounds[sequence + 1]):
            own = scores[token]
            for row in rows[token]:
                weights = sparse[row]
                for tag in range(count):
                    own[tag] += weights[tag]
            for block, seen in enumerate((token, token - 1, token + 1)):
                if bounds[sequence] <= seen < bounds[sequence + 1]:
                    weights = projected[seen, block * count : (block + 1) * count]
                    for tag in range(count):
                        own[tag] += weights[tag]


@dataclass(frozen=True)
class Tagger:
    """`sparse` has a row per key and a last one of zeros for unknown keys. `dense` maps a vector, less
    `center`, to three blocks of tag scores: for its own token, the one after and the one before. `tuned`
    holds the fields of a `Tuning`."""

    labels: tuple[str, ...]
    keys: Integers
    sparse: Floats
    center: Floats
    dense: Floats
    transitions: Floats
    tuned: Floats = field(default_factory=lambda: np.array(Tuning()), kw_only=True)

    @cached_property
    def tuning(self) -> Tuning:
        return Tuning(*self.tuned.tolist())

    @cached_property
    def tags(self) -> TagSet:
        return TagSet(self.labels)

    @cached_property
    def moves(self) -> Floats:
        moves: Floats = np.exp(self.transitions, dtype=np.float64) * self.tags.legal_moves()
        return moves

    def scores(self, features: Features) -> Floats:
        count = len(features.tokens)
        projected = np.empty((count, self.dense.shape[1]), np.float32)
        for start in range(0, count, _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            projected[rows] = (features.vectors[rows] - self.center) @ self.dense
        scores = np.zeros((count, len(self.tags)), np.float32)
        add_scores(scores, self.sparse, look_up(self.keys, features.keys), projected, np.array([0, count]))
        return scores

    def expectations(self, scores: Floats) -> tuple[Floats, Floats]:
        """Each token's tag probabilities, and the expected count of each move."""
        return chain.expectations(scores, self.moves, np.array([0, len(scores)]), np.ones(1))[1:]

    def spans(self, features: Features, scores: Floats | None = None) -> list[Span]:
        """The likeliest spans that do not overlap, each with its calibrated probability."""
        if not len(features.tokens):
            return []
        found = chain.likely_spans(self.scores(features) if scores is None else scores, self.moves, SPAN_FLOOR)
        found.sort(reverse=True)
        odds = self.tuning.slope * log_odds(np.array([each[0] for each in found])) + self.tuning.intercept
        return without_overlaps(
            features.tokens.span(start, end, self.labels[label], round(confidence, 4))
            for confidence, (_, start, end, label) in zip((1 / (1 + np.exp(-odds))).tolist(), found, strict=True)
        )
