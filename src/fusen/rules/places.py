"""Where candidates lie in an index, and what lies in a region around each."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fusen.core.arrays import Integers
from fusen.rules.conditions import Part, Region, spelled_out
from fusen.rules.index import Ranges, TextIndex
from fusen.rules.votes import Mask

# A long sentence with many candidates has candidates x occurrences to compare; this bounds the memory.
_COMPARISONS_AT_ONCE = 2_000_000

Hits = tuple[Integers, Ranges]
"""Things found: the row of the candidate that each belongs to, and its characters."""


@dataclass(frozen=True, slots=True, eq=False)
class Area:
    """A hit for candidate `rows[i]` lies `inside[i]` and shares a character with `touching[i]`."""

    rows: Integers
    inside: Ranges
    touching: Ranges

    def clipped(self) -> Ranges:
        starts = np.maximum(self.inside.starts, self.touching.starts)
        return Ranges(starts, np.maximum(starts, np.minimum(self.inside.ends, self.touching.ends)))

    def hits(self, found: Ranges, shifts: Integers | None = None) -> Iterator[Hits]:
        """`found` is sorted by start; its offsets are larger than the index's by each candidate's `shifts`."""
        if not len(found) or not len(self.rows):
            return
        shift = np.zeros(len(self.rows), np.int64) if shifts is None else shifts[self.rows]
        earliest = np.maximum(self.inside.starts, self.touching.starts - (found.ends - found.starts).max())
        first = np.searchsorted(found.starts, earliest + shift)
        counts = np.searchsorted(found.starts, np.minimum(self.inside.ends, self.touching.ends) + shift) - first
        busy = np.flatnonzero(counts > 0)
        blocks = np.cumsum(counts[busy]) // _COMPARISONS_AT_ONCE
        for block in np.split(busy, np.flatnonzero(np.diff(blocks)) + 1):
            sizes = counts[block]
            owners = np.repeat(block, sizes)
            which = np.arange(len(owners)) + np.repeat(first[block] - np.cumsum(sizes) + sizes, sizes)
            starts, ends = found.starts[which] - shift[owners], found.ends[which] - shift[owners]
            kept = (ends <= self.inside.ends[owners]) & (ends > self.touching.starts[owners])
            yield self.rows[owners[kept]], Ranges(starts[kept], ends[kept])


@dataclass(frozen=True, eq=False)
class Places:
    """One row per candidate. A missing Y lies on X, and for a `whole` document both cover its text.

    `documents` numbers each candidate's document; documents with equal texts share their characters.
    """

    index: TextIndex
    x: Ranges
    y: Ranges
    whole: Mask
    documents: Integers

    def __len__(self) -> int:
        return len(self.x)

    def __getitem__(self, rows: Integers) -> "Places":
        return Places(self.index, self.x[rows], self.y[rows], self.whole[rows], self.documents[rows])

    @cached_property
    def both(self) -> Ranges:
        return Ranges(np.minimum(self.x.starts, self.y.starts), np.maximum(self.x.ends, self.y.ends))

    @cached_property
    def between(self) -> Ranges:
        starts = np.minimum(self.x.ends, self.y.ends)
        return Ranges(starts, np.maximum(starts, np.maximum(self.x.starts, self.y.starts)))

    @cached_property
    def sentence(self) -> Ranges:
        if self.whole.all():
            return self.x
        around = self.index.sentences_around(self.both)
        return Ranges(around.starts, np.where(self.whole, self.x.ends, around.ends))

    def named(self, name: str) -> Ranges:
        ranges: Ranges = getattr(self, "sentence" if name == "text" else name.lower())
        return ranges

    def part(self, part: Part) -> Ranges:
        whole, take = self.named(part.of), part.take
        if take == 0:
            return whole
        if part.unit == "words":
            return self.index.outer_words(whole, take)
        if take > 0:
            return Ranges(whole.starts, np.minimum(whole.starts + take, whole.ends))
        return Ranges(np.maximum(whole.ends + take, whole.starts), whole.ends)

    def areas(self, region: Region) -> Iterator[Area]:
        rows = np.arange(len(self))
        if region.search in ("sentence", "between", "X", "Y"):
            yield Area(rows, self.named(region.search), self.named(region.search))
        elif isinstance(region.of, tuple):
            terms = self.index.find_terms(spelled_out(region.of), "whole")
            for owners, anchors in Area(rows, self.sentence, self.sentence).hits(terms):
                yield from self._beside(owners, anchors, region)
        else:
            default = "sentence" if region.search in ("start", "end") else "both"
            yield from self._beside(rows, self.named(region.of or default), region)

    def _beside(self, rows: Integers, anchors: Ranges, region: Region) -> Iterator[Area]:
        inward = region.search in ("start", "end")
        limits = anchors if inward else self.sentence[rows]
        step, window, unit = self.index.step, region.window, region.unit
        if region.search in ("left", "near", "end"):
            edge = anchors.ends if inward else anchors.starts
            inside = Ranges(limits.starts, step(edge, -region.skip, unit))
            yield Area(rows, inside, inside if window is None else Ranges(step(edge, -window, unit), edge))
        if region.search in ("right", "near", "start"):
            edge = anchors.starts if inward else anchors.ends
            inside = Ranges(step(edge, region.skip, unit), limits.ends)
            yield Area(rows, inside, inside if window is None else Ranges(edge, step(edge, window, unit)))
