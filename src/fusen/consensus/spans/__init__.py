"""The consensus on spans, among people and weak sources."""

from fusen.consensus.spans.consolidation import consolidate_spans
from fusen.consensus.spans.values import (
    INFERRED,
    SPAN_METHODS,
    Ballot,
    Habits,
    Poll,
    SpanConsensus,
    SpanMethod,
    Verdict,
)

__all__ = [
    "INFERRED",
    "SPAN_METHODS",
    "Ballot",
    "Habits",
    "Poll",
    "SpanConsensus",
    "SpanMethod",
    "Verdict",
    "consolidate_spans",
]
