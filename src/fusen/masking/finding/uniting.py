"""Making one span of finds that overlap, so that no character of any is left out."""

from collections.abc import Iterable

from fusen.core import Span
from fusen.masking.finding.kinds import KINDS

_RANKS = {kind: rank for rank, kind in enumerate(KINDS)}


def _precedence(span: Span) -> tuple[int, float, int]:
    return -span.length, -(1 if span.score is None else span.score), _RANKS.get(span.label, -1)


def unite(spans: Iterable[Span]) -> list[Span]:
    """Sorted spans that do not overlap. Each takes the label of its longest part, or else of its surest."""
    clusters: list[list[Span]] = []
    end = 0
    for span in sorted(spans, key=lambda span: span.start):
        if not clusters or span.start >= end:
            clusters.append([])
        clusters[-1].append(span)
        end = max(end, span.end)
    return [
        Span(cluster[0].start, max(span.end for span in cluster), min(cluster, key=_precedence).label)
        for cluster in clusters
    ]
