"""Ballots as arrays over tokens."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from fusen.consensus.spans.values import Poll
from fusen.core import Span
from fusen.core.arrays import Floats, Integers
from fusen.learn import Features, chain
from fusen.learn.tags import TagSet

_RULED_OUT = -1e4
_FAINT = 0.02


def marked_spans(poll: Poll) -> list[Span]:
    return [*(poll.trusted or ()), *poll.backers]


class Grid:
    """The polls' tokens end to end, cut wherever a span ends, and one entry for each token of each ballot.

    An entry has a token in `rows`, a voter in `casters` and a tag in `marks`. Marks are tags of `mark_tags`,
    which has one more label than `tags`, for spans of unknown type.
    """

    def __init__(self, polls: Sequence[Poll], labels: Sequence[str]) -> None:
        self.polls = polls
        self.tags, self.mark_tags = TagSet(tuple(labels)), TagSet((*labels, ""))
        self.tokens = [poll.tokens.split_for(marked_spans(poll))[0] for poll in polls]
        self.bounds = np.cumsum([0, *map(len, self.tokens)])
        self.slices = [slice(start, end) for start, end in pairwise(self.bounds.tolist())]
        cast = [(at, ballot) for at, poll in enumerate(polls) for ballot in poll.ballots]
        voters: dict[tuple[str, bool], int] = {}
        casters = [voters.setdefault((ballot.voter, ballot.weak), len(voters)) for _, ballot in cast]
        self.weak = np.array([weak for _, weak in voters], bool)
        documents = np.array([at for at, _ in cast], np.int64)
        lengths = np.diff(self.bounds)[documents]
        firsts = np.cumsum(lengths) - lengths
        self.casters = np.repeat(np.array(casters, np.int64), lengths)
        self.rows = np.arange(lengths.sum()) + np.repeat(self.bounds[documents] - firsts, lengths)
        self.marks = np.zeros(len(self.rows), np.int64)
        for first, (at, ballot) in zip(firsts.tolist(), cast, strict=True):
            if ballot.spans:
                self.marks[first : first + len(self.tokens[at])] = self.mark_tags.encode(self.tokens[at], ballot.spans)

    def __len__(self) -> int:
        return int(self.bounds[-1])

    def tally(self, entries: Integers, cells: Integers, width: int) -> csr_array:
        """A matrix of tokens × cells that counts the given entries, each in its cell."""
        return csr_array((np.ones(len(cells), np.float32), (self.rows[entries], cells)), (len(self), width))

    def shares(self, weights: Floats) -> Floats:
        """Each token's tags by share of the weighted vote, where a source counts only if it speaks."""
        speaking = np.flatnonzero((self.marks > 0) | ~self.weak[self.casters])
        counts = np.zeros((len(self), len(self.mark_tags)), np.float32)
        np.add.at(
            counts, (self.rows[speaking], self.marks[speaking]), weights.astype(np.float32)[self.casters[speaking]]
        )
        typed, untyped = np.split(counts, [len(self.tags)], axis=1)
        typed[:, 1:] += np.tile(untyped, len(self.tags.labels)) / len(self.tags.labels)
        typed[:, 0] += ~counts.any(axis=1)
        shares: Floats = typed / typed.sum(axis=1, keepdims=True)
        return shares

    def clamps(self) -> Floats:
        """Scores that rule out every tag but the trusted one, where there is one."""
        scores = np.zeros((len(self), len(self.tags)), np.float32)
        for poll, tokens, rows in zip(self.polls, self.tokens, self.slices, strict=True):
            if poll.trusted is not None:
                scores[rows] = _RULED_OUT * (self.tags.encode(tokens, poll.trusted)[:, None] != range(len(self.tags)))
        return scores

    def texts(self) -> list[Features]:
        """The features of the polls that have them, over the grid's tokens."""
        return [poll.features.split_for(marked_spans(poll)) for poll in self.polls if poll.features]

    def expectations(self, scores: Floats, moves: Floats, polls: range | None = None) -> tuple[float, Floats, Floats]:
        """Log Z, tag probabilities and the expected count of each move, over all polls or some in a row."""
        bounds = self.bounds if polls is None else self.bounds[polls.start : polls.stop + 1]
        return chain.expectations(scores[bounds[0] : bounds[-1]], moves, bounds - bounds[0], np.ones(len(bounds) - 1))

    def candidates(self, scores: Floats, moves: Floats) -> list[list[Span]]:
        """For each poll, every span of more than faint probability."""
        return [
            [
                tokens.span(start, end, self.tags.labels[label], probability)
                for probability, start, end, label in chain.likely_spans(scores[rows], moves, _FAINT)
            ]
            if len(tokens)
            else []
            for tokens, rows in zip(self.tokens, self.slices, strict=True)
        ]
