"""Making one span of finds that overlap, so that no character of any is left out."""

from collections.abc import Iterable
from dataclasses import replace

import regex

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
        replace(min(cluster, key=_precedence), start=cluster[0].start, end=max(span.end for span in cluster))
        for cluster in clusters
    ]


def joined(text: str, spans: Iterable[Span], gap: regex.Pattern[str]) -> list[Span]:
    """Make one span of neighbours that have the same label and only `gap` between them, such as a name's parts."""
    result: list[Span] = []
    for span in spans:
        last = result[-1] if result else None
        if last and last.label == span.label and last.length < 40 and gap.fullmatch(text, last.end, span.start):
            result[-1] = Span(last.start, span.end, span.label, last.score)
        else:
            result.append(span)
    return result
