"""BIOES tags: the one place where spans become token tags."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from fusen.core import Span, without_overlaps
from fusen.core.arrays import Floats, Integers
from fusen.text import Tokens

OUTSIDE = 0
BEGIN, INSIDE, END, SINGLE = 1, 2, 3, 4
"""A label's tags are these plus four times its index."""


@dataclass(frozen=True)
class TagSet:
    labels: tuple[str, ...]

    def __len__(self) -> int:
        return 1 + 4 * len(self.labels)

    @property
    def places(self) -> Integers:
        return np.array([OUTSIDE, *[BEGIN, INSIDE, END, SINGLE] * len(self.labels)])

    @property
    def owners(self) -> Integers:
        """The index of each tag's label; -1 for outside."""
        return (np.arange(len(self)) - 1) // 4

    def legal_moves(self) -> NDArray[np.bool_]:
        is_open = np.isin(self.places, (BEGIN, INSIDE))[:, None]
        continues = np.isin(self.places, (INSIDE, END))[None, :]
        same_label = self.owners[:, None] == self.owners[None, :]
        return np.where(is_open, continues & same_label, ~continues)

    def kinship(self) -> Floats:
        """The prior covariance of one feature's weights across tags.

        Evidence for the start of a person is also some evidence for a person's end, and for any span's start.
        """
        places, owners = self.places, self.owners
        starts, ends = np.isin(places, (BEGIN, SINGLE)), np.isin(places, (END, SINGLE))
        inside = owners >= 0
        edges = (starts[:, None] == starts) * 0.5 + (ends[:, None] == ends) * 0.5
        covariance: Floats = 0.2 * np.eye(len(self)) + (owners[:, None] == owners)
        covariance += 0.5 * (edges + 1) * np.outer(inside, inside)
        return covariance

    def encode(self, tokens: Tokens, spans: Iterable[Span]) -> Integers:
        """Tag the tokens that spans touch. Of overlapping spans the longest is kept."""
        tags = np.zeros(len(tokens), np.int64)
        covered = [(tokens.covering(span.start, span.end), span.label) for span in spans if span.label in self.labels]
        if any(second.start < first.stop for (first, _), (second, _) in pairwise(covered)):
            ranked = sorted(
                (Span(at.start, at.stop, label) for at, label in covered if at), key=lambda each: (-each.length, each)
            )
            covered = [(range(each.start, each.end), each.label) for each in without_overlaps(ranked)]
        for at, label in covered:
            base = 4 * self.labels.index(label)
            if len(at) > 1:
                tags[at.start + 1 : at.stop - 1] = base + INSIDE
                tags[at.start], tags[at.stop - 1] = base + BEGIN, base + END
            elif at:
                tags[at.start] = base + SINGLE
        return tags
