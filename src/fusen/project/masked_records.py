"""A masking project's documents as they leave it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from sqlalchemy import ColumnElement, Connection

from fusen.consensus import settle
from fusen.core import IMPORTED, Annotation, Document, Record, Span, Vote
from fusen.core.parts import PART, PARTS
from fusen.masking.fields import Field, Part
from fusen.masking.run import Run
from fusen.masking.trees import Tree
from fusen.project.reading import with_votes
from fusen.store.masking import BY_HAND


def deciding(cast: Sequence[Vote]) -> list[Vote]:
    """The votes whose spans are masked: gold's or a reviewer's; or else everyone's, since a miss is a leak."""
    judged = [vote for vote in cast if vote.annotation.spans is not None]
    for kind in ("gold", "reviewer"):
        if decisions := [vote for vote in judged if vote.kind == kind]:
            return decisions[-1:]
    return [vote for vote in judged if vote.kind == "person"]


def marked_records(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Record]:
    """Documents with the spans to mask. One is `weak` where nobody has seen what the detectors find in it."""
    for stored, cast in with_votes(connection, *conditions, kinds=BY_HAND):
        votes = deciding(cast)
        spans = tuple(span for vote in votes for span in vote.annotation.spans or ())
        unseen = all(vote.voter == IMPORTED for vote in votes)
        yield Record(stored.document, Annotation(spans, classes=settle(cast).classes), weak=unseen)


def relabelled(spans: Iterable[Span], names: Mapping[str, str]) -> list[Span]:
    return [replace(span, label=names.get(span.label, span.label)) for span in spans]


@dataclass(slots=True)
class _Masking(Part):
    record: Record
    text: Field
    tree: Tree


def masked_records(marked: Iterable[Record], run: Run, labels: Mapping[str, str]) -> Iterator[Record]:
    """Each with its text, id and metadata masked, and a span on each replacement. `labels` are those of the kinds."""
    kinds = {label: kind for kind, label in labels.items()}

    def part(record: Record) -> _Masking:
        document = record.document
        text = Field(document.text, given=relabelled(record.annotation.spans or (), kinds), checked=not record.weak)
        meta = {key: value for key, value in document.meta.items() if key not in (PART, PARTS)}
        tree = Tree.of({"id": document.id, "text": text, "meta": meta}, {})
        return _Masking(tree.fields, {}, record, text, tree)

    for each in run(map(part, marked)):
        spans = tuple(Span(edit.new_start, edit.new_end, labels.get(edit.kind, edit.kind)) for edit in each.text.edits)
        yield Record(Document(*each.tree.rewritten().values()), replace(each.record.annotation, spans=spans))
