"""What one side holds and the other cannot, counted so that nothing is dropped in silence."""

from collections import Counter
from dataclasses import replace
from typing import Any

from fusen.core import Annotation, Record

MESSAGES = {
    # Reading
    "files": "files in no format that Fusen reads",
    "sheets": "sheets with no text column",
    "events": "events (their triggers are kept as spans)",
    "event_notes": "attributes and notes of events or of spans that were left out",
    "discontinuous": "discontinuous spans",
    "joined": "breaks in spans that only white space interrupts (each span is kept whole)",
    "zero_length": "spans of no characters",
    "repeated": "repeats of a span",
    "untyped_relations": "relations with no type",
    "loose_relations": "relations that do not join two spans",
    "results": "results other than spans, relations and classes",
    "drafts": "drafts",
    "skipped": "answers that were skipped or rejected (their texts are kept)",
    "unseen": "empty label lists, taken as not labelled yet (--empty nothing takes them as answers)",
    "token_columns": "tokens' other labels, such as parts of speech and syntax",
    "slots": "slot features",
    "patterns": "patterns that are more than a list of words",
    "user_data": "custom attributes of documents",
    "label_keys": "labels' shortcut keys that are taken or need a modifier",
    # Writing
    "spans": "spans",
    "relations": "relations",
    "classes": "documents' classes",
    "overlapping": "spans that overlap a longer one",
    "untyped_spans": "spans with no label",
    "trimmed": "white space at the edge of spans",
    "spacing": "documents' exact white space",
    "against": "votes against a label",
    "details": "scores, sources and metadata of spans and relations",
    "ids": "documents' ids",
    "meta": "documents' metadata",
    "workers": "voters' names",
    "roles": "marks for weak, gold and reviewers' labels",
    "unjudged": "documents whose spans nobody has judged",
    "nothing_here": 'answers of "nothing here", which look like no answer',
    "renamed": "labels whose names had to be respelled",
    "other_labels": "labels of other kinds (put span, relation or category in the file's name)",
}


class Losses(Counter[str]):
    """Counts by the codes of `MESSAGES`."""

    def to_json(self) -> list[dict[str, Any]]:
        return [{"code": code, "count": count, "message": MESSAGES[code]} for code, count in self.items() if count]

    def summary(self) -> str:
        lines = [f"  {count:,} × {MESSAGES[code]}" for code, count in self.items() if count]
        return "\n".join(["Not carried over:", *lines]) if lines else ""

    def fitted(self, record: Record, *codes: str) -> Record:
        """Count what a record holds of the things that a format has no place for, and drop its untyped spans."""
        annotation = record.annotation
        spans, relations = annotation.spans or (), annotation.relations or ()
        held = {
            "relations": len(relations),
            "classes": int(bool(annotation.classes)),
            "against": len(annotation.against.labels()) if annotation.against else 0,
            "details": sum(bool(span.meta or span.sources or span.score is not None) for span in spans)
            + sum(bool(relation.meta or relation.score is not None) for relation in relations),
            "ids": 1,
            "meta": int(bool(record.document.meta)),
            "workers": int(bool(record.worker)),
            "roles": int(record.weak or record.gold or record.decision),
        }
        for code in codes:
            if held[code]:
                self[code] += held[code]
        if all(span.label for span in spans):
            return record
        typed = tuple(span for span in spans if span.label)
        kept = Annotation.linking(typed, None if annotation.relations is None else annotation.links())
        self["untyped_spans"] += len(spans) - len(typed)
        self["relations"] += 0 if "relations" in codes else len(relations) - len(kept.relations or ())
        return replace(record, annotation=replace(annotation, spans=typed, relations=kept.relations))
