"""Between an annotation and Label Studio's list of results."""

from dataclasses import replace
from typing import Any

from pydantic import BaseModel, TypeAdapter

from fusen.core import Annotation, Relation, Span
from fusen.core.labels import check_name
from fusen.formats.label_configs import Controls
from fusen.formats.losses import Losses
from fusen.formats.offsets import anchored
from fusen.formats.records import LENIENT, shaped


class _Value(BaseModel):
    model_config = LENIENT
    start: int
    end: int
    text: str | None = None
    labels: list[str]


class _Result(BaseModel):
    model_config = LENIENT
    type: str = ""
    id: str | None = None
    from_name: str = ""
    value: dict[str, Any] = {}
    score: float | None = None
    meta: dict[str, Any] | None = None
    from_id: str | None = None
    to_id: str | None = None
    direction: str | None = None
    labels: list[str] | None = None


_RESULTS, _VALUE, _NAMES = TypeAdapter(list[_Result]), TypeAdapter(_Value), TypeAdapter(list[str], config=LENIENT)
_OURS = Controls()


def _name(label: str) -> str:
    check_name(label, "a label")
    return label.strip()


def _is_span(result: _Result) -> bool:
    """Audio, HTML and paragraphs have labels with a start too, but it is no offset in a text."""
    is_offset = str(result.value.get("start")).removeprefix("-").isdecimal() and "startOffset" not in result.value
    return result.type.lower() == "labels" and is_offset and "labels" in result.value


def _classes(result: _Result) -> list[str] | None:
    if "choices" in result.value:
        return shaped(_NAMES, result.value["choices"], "choices")
    if isinstance(paths := result.value.get("taxonomy"), list):
        return ["/".join(shaped(_NAMES, path, "taxonomy")) for path in paths]
    return None


def _details(result: _Result) -> object:
    """What a control says of one span: a choice, a note or a number."""
    said = _classes(result) or result.value.get("text" if result.type == "textarea" else result.type)
    return said[0] if isinstance(said, list) and len(said) == 1 else said


def annotation_of(results: object, text: str, losses: Losses) -> Annotation:
    """A kind with no result is None."""
    parsed = shaped(_RESULTS, results, "result")
    spans: dict[Span, Span] = {}
    by_id: dict[str | None, Span] = {}
    for result in filter(_is_span, parsed):
        value = shaped(_VALUE, result.value, "result")
        start, end = anchored(text, value.start, value.end, value.text)
        losses["zero_length" if start == end else "untyped_spans"] += start == end or not value.labels
        for label in value.labels if start != end else ():
            span = Span(start, end, _name(label), result.score or result.value.get("score"), meta=result.meta or None)
            span = span if isinstance(span.score, int | float | None) else replace(span, score=None)
            losses["repeated"] += span in spans
            by_id.setdefault(result.id, spans.setdefault(span, span))
    by_id.pop(None, None)
    positions = {span: at for at, span in enumerate(spans)}
    relations: list[Relation] = []
    classes: list[str] | None = None
    for result in parsed:
        if result.type == "relation":
            head, tail = (positions[by_id[id]] if id in by_id else None for id in (result.from_id, result.to_id))
            if head is None or tail is None or head == tail or not result.labels:
                losses["loose_relations" if result.labels else "untyped_relations"] += 1
                continue
            ways = {"left": [(tail, head)], "bi": [(head, tail), (tail, head)]}.get(result.direction or "")
            relations += [Relation(*way, _name(name)) for name in result.labels for way in ways or [(head, tail)]]
        elif _is_span(result):
            continue
        elif "start" in result.value and result.id in by_id and (details := _details(result)) is not None:
            span = spans[by_id[result.id]]
            spans[span] = replace(span, meta={**(span.meta or {}), result.from_name: details})
        elif "start" not in result.value and (chosen := _classes(result)) is not None:
            classes = [*(classes or ()), *map(_name, chosen)]
        else:
            losses["results"] += 1
    annotation = Annotation(
        tuple(spans.values()) or None,
        tuple(dict.fromkeys(relations)) or None,
        None if classes is None else tuple(dict.fromkeys(classes)),
    )
    annotation.check(text)
    return annotation


def results_of(annotation: Annotation, text: str, controls: Controls = _OURS) -> list[dict[str, Any]]:
    results: list[dict[str, Any]] = []
    if controls.spans:
        source = {"from_name": controls.spans, "to_name": controls.text, "type": "labels"}
        for at, span in enumerate(annotation.spans or ()):
            value = {"start": span.start, "end": span.end, "text": text[span.start : span.end], "labels": [span.label]}
            details = {"score": span.score, "meta": span.meta or None}
            given = {key: each for key, each in details.items() if each is not None}
            results.append({"id": f"s{at}", **source, "value": value, **given})
        results += [
            {
                "type": "relation",
                "from_id": f"s{relation.head}",
                "to_id": f"s{relation.tail}",
                "direction": "right",
                "labels": [relation.label],
            }
            for relation in annotation.relations or ()
        ]
    if controls.classes and annotation.classes:
        source = {"from_name": controls.classes, "to_name": controls.text, "type": "choices"}
        results.append({"id": "class", **source, "value": {"choices": list(annotation.classes)}})
    return results
