"""The spans that documents already have, for conditions on entity types."""

from collections.abc import Collection, Sequence

import numpy as np

from fusen.core import Span
from fusen.core.arrays import Integers
from fusen.rules.index import Ranges


class Entities:
    """Documents with equal texts can differ in their spans, so here each document has offsets of its own.

    They exceed the index's by the document's entry in `shifts`.
    """

    def __init__(self, spans: Sequence[Collection[Span]], texts: Ranges) -> None:
        lengths = texts.ends - texts.starts + 1
        offsets = np.cumsum(lengths) - lengths
        self.shifts: Integers = offsets - texts.starts
        distinct = {
            (offset + span.start, offset + span.end, span.label)
            for offset, each in zip(offsets.tolist(), spans, strict=True)
            for span in each
        }
        found = sorted(distinct)
        self._ranges = Ranges(*np.array([each[:2] for each in found], np.int64).reshape(-1, 2).T)
        self._labels = np.array([each[2] for each in found], str)

    def labelled(self, labels: tuple[str, ...]) -> Ranges:
        return self._ranges[np.isin(self._labels, labels)] if labels else self._ranges
