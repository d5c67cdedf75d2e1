"""A record cut into parts, and put together again. The two are exact inverses.

The parts of the document `a` are `a#1`, `a#2` and so on, and their metadata says so under `PART`. Where a whole's
parts were judged differently, which one record cannot say, its metadata holds what differs under `PARTS`.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from fusen.core import limits
from fusen.core.errors import InputError
from fusen.core.values import Annotation, Document, Record, Relation, Span

PART, PARTS = "_part", "_parts"
_SHARED_CHARACTERS = 2000


def part_id(id: str, number: int) -> str:
    return f"{id}#{number}"


def place_in_whole(document: Document) -> tuple[str, int, int] | None:
    """For a part: its whole's id, its number from 1, and the number of parts."""
    match document.meta.get(PART):
        case {"number": int(number), "of": int(count)} if 1 <= number <= count <= limits.DOCUMENT_CHARACTERS:
            id = document.id.rpartition("#")[0]
            return (id, number, count) if document.id == part_id(id, number) else None
    return None


def stretches(annotation: Annotation) -> Iterator[tuple[int, int]]:
    """The ranges that no cut may go through: each span, and each relation from its first span to its last."""
    yield from ((span.start, span.end) for span in annotation.spans or ())
    yield from ((min(head.start, tail.start), max(head.end, tail.end)) for head, tail, _ in annotation.links())
    if annotation.against:
        yield from stretches(annotation.against)


def _moved(span: Span, distance: int) -> Span:
    return replace(span, start=span.start + distance, end=span.end + distance)


def _shares(annotation: Annotation, starts: Sequence[int]) -> list[Annotation]:
    spans: list[list[Span]] = [[] for _ in starts]
    relations: list[list[Relation]] = [[] for _ in starts]
    places = []
    for span in annotation.spans or ():
        part = bisect_right(starts, span.start) - 1
        places.append((part, len(spans[part])))
        spans[part].append(_moved(span, -starts[part]))
    for relation in annotation.relations or ():
        (part, head), (_, tail) = places[relation.head], places[relation.tail]
        relations[part].append(replace(relation, head=head, tail=tail))
    against = _shares(annotation.against, starts) if annotation.against else [None] * len(starts)
    return [
        replace(
            annotation,
            spans=None if annotation.spans is None else tuple(own_spans),
            relations=None if annotation.relations is None else tuple(own_relations),
            against=own_against,
        )
        for own_spans, own_relations, own_against in zip(spans, relations, against, strict=True)
    ]


def _together(annotations: Sequence[Annotation], starts: Sequence[int]) -> Annotation:
    spans: list[Span] = []
    relations: list[Relation] = []
    for each, start in zip(annotations, starts, strict=True):
        before = len(spans)
        relations += [replace(link, head=link.head + before, tail=link.tail + before) for link in each.relations or ()]
        spans += [_moved(span, start) for span in each.spans or ()]
    classes = tuple(dict.fromkeys(name for each in annotations for name in each.classes or ()))
    against = [each.against or Annotation() for each in annotations]
    return Annotation(
        tuple(spans) if any(each.spans is not None for each in annotations) else None,
        tuple(relations) if any(each.relations is not None for each in annotations) else None,
        classes if any(each.classes is not None for each in annotations) else None,
        _together(against, starts) if any(each.judged for each in against) else None,
    )


def _said(annotation: Annotation) -> dict[str, Any]:
    said: dict[str, Any] = {kind: True for kind in ("spans", "relations") if getattr(annotation, kind) is not None}
    if annotation.classes is not None:
        said["label"] = list(annotation.classes)
    return said | {"against": _said(annotation.against)} if annotation.against else said


def judgement(record: Record) -> dict[str, Any]:
    """What a record says of its document as a whole: which kinds it judges, its classes and its standing."""
    return _said(record.annotation) | {flag: True for flag in ("weak", "gold") if getattr(record, flag)}


def _as_said(given: Annotation, said: dict[str, Any]) -> Annotation:
    """Spans or relations that were added since the record was written count as judged."""
    return Annotation(
        given.spans if said.get("spans") or given.spans else None,
        given.relations if said.get("relations") or given.relations else None,
        tuple(said["label"]) if "label" in said else None,
        _as_said(given.against or Annotation(), said["against"]) if "against" in said else None,
    )


def _as_judged(record: Record, said: dict[str, Any]) -> Record:
    annotation = _as_said(record.annotation, said)
    return replace(record, annotation=annotation, weak=bool(said.get("weak")), gold=bool(said.get("gold")))


def _is_judgement(said: object) -> bool:
    if not isinstance(said, dict) or not isinstance(label := said.get("label", []), list):
        return False
    return all(isinstance(name, str) for name in label) and ("against" not in said or _is_judgement(said["against"]))


def noted_cuts(document: Document) -> list[int] | None:
    """Where a whole that carries `PARTS` was cut."""
    if PARTS not in document.meta:
        return None
    notes = document.meta[PARTS]
    if isinstance(notes, list) and all(_is_judgement(each) and isinstance(each.get("start"), int) for each in notes):
        edges = [*(each["start"] for each in notes), len(document.text)]
        if edges[0] == 0 and all(start < end for start, end in pairwise(edges)):
            return edges[1:-1]
    raise InputError(f"{PARTS} in the metadata does not describe the parts of this text. Remove it.")


def _shared(meta: dict[str, Any]) -> dict[str, Any]:
    """The metadata that every part repeats. What is bulky stays with the first, or it would be stored many times."""
    sizes = {key: len(key) + len(str(value)) for key, value in meta.items()}
    order = sorted(meta, key=sizes.__getitem__)
    kept = set(order[: bisect_right(list(accumulate(map(sizes.__getitem__, order))), _SHARED_CHARACTERS)])
    return {key: value for key, value in meta.items() if key in kept}


def cut(record: Record, cuts: Sequence[int]) -> list[Record]:
    """The record's parts. Each gets the whole's classes."""
    whole, starts = record.document, [0, *cuts]
    if any(bisect_right(cuts, start) != bisect_right(cuts, end - 1) for start, end in stretches(record.annotation)):
        raise InputError(
            f"a span or relation crosses a place where the document {whole.id!r} was split. Import all its labels "
            "together into a new project, or this file as other documents with --id-prefix."
        )
    meta = {key: value for key, value in whole.meta.items() if key != PARTS}
    texts = (whole.text[start:end] for start, end in pairwise([*starts, len(whole.text)]))
    parts, shared = [], _shared(meta)
    for number, (text, share) in enumerate(zip(texts, _shares(record.annotation, starts), strict=True), 1):
        own = (meta if number == 1 else shared) | {PART: {"number": number, "of": len(starts)}}
        document = Document(part_id(whole.id, number), text, own)
        parts.append(replace(record, document=document, annotation=share))
    return list(map(_as_judged, parts, whole.meta[PARTS])) if PARTS in whole.meta else parts


def join(id: str, parts: Sequence[Record], with_notes: bool) -> Record:
    """The whole of one voter's parts, given in order. Its classes are all that any part has."""
    judged = [part for part in parts if part.annotation.judged] or parts
    starts = [0, *accumulate(len(part.document.text) for part in parts[:-1])]
    meta = {**parts[0].document.meta, **judged[0].document.meta}
    del meta[PART]
    if with_notes:
        meta[PARTS] = [{"start": start, **judgement(part)} for start, part in zip(starts, parts, strict=True)]
    return replace(
        judged[0],
        document=Document(id, "".join(part.document.text for part in parts), meta),
        annotation=_together([part.annotation for part in parts], starts),
        weak=any(part.weak for part in parts),
        gold=all(part.gold for part in parts),
    )
