"""The part of a document around some spans, for lists."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from fusen.core import Document, Span
from fusen.formats.records import span_to_json

_CONTEXT, _LONGEST = 100, 600


def excerpt(document: Document, spans: Sequence[Span]) -> dict[str, Any]:
    start = max(0, min((span.start for span in spans), default=0) - _CONTEXT)
    end = min(max((span.end for span in spans), default=2 * _CONTEXT) + _CONTEXT, start + _LONGEST)
    before, after = "…" * (start > 0), "…" * (end < len(document.text))
    shift = len(before) - start
    moved = [replace(span, start=span.start + shift, end=span.end + shift) for span in spans if span.end <= end]
    return {
        "id": document.id,
        "text": before + document.text[start:end] + after,
        "spans": list(map(span_to_json, moved)),
    }
