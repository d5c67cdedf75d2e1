"""The JSON shape of a record, shared by the native file format and the HTTP API."""

from collections.abc import Mapping
from typing import Annotated, Any, NotRequired, TypeVar

from pydantic import ConfigDict, StringConstraints, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from fusen.core import Annotation, Document, InputError, Record, Relation, Span, limits
from fusen.formats.identities import Identities

T = TypeVar("T")
Name = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=limits.NAME_CHARACTERS)]
Id = Annotated[str, StringConstraints(min_length=1, max_length=limits.NAME_CHARACTERS)]
LENIENT = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


@with_config(LENIENT)
class SpanJson(TypedDict):
    start: int
    end: int
    label: Name | None
    score: NotRequired[float | None]
    sources: NotRequired[list[str]]
    checked: NotRequired[bool]
    meta: NotRequired[dict[str, Any] | None]


@with_config(LENIENT)
class RelationJson(TypedDict):
    head: int
    tail: int
    label: Name
    score: NotRequired[float | None]
    meta: NotRequired[dict[str, Any] | None]


@with_config(LENIENT)
class AnnotationJson(TypedDict, total=False):
    spans: list[SpanJson] | None
    relations: list[RelationJson] | None
    label: Name | list[Name] | None
    label_score: float | None


@with_config(LENIENT)
class RecordJson(AnnotationJson):
    id: NotRequired[Id | None]
    text: str
    against: NotRequired[AnnotationJson | None]
    meta: NotRequired[dict[str, Any] | None]
    worker: NotRequired[Name | None]
    weak: NotRequired[bool | None]
    gold: NotRequired[bool | None]
    decision: NotRequired[bool | None]


_RECORD = TypeAdapter(RecordJson)
OURS = "fusen"
"""The key under which another tool's file carries what that tool has no place for."""
_FLAGS = {"weak", "gold", "decision"}
_KEYS = frozenset(RecordJson.__annotations__)


def annotation_from_json(data: AnnotationJson, against: AnnotationJson | None = None) -> Annotation:
    spans, relations, label = data.get("spans"), data.get("relations"), data.get("label")
    return Annotation(
        None if spans is None else tuple(map(_span, spans)),
        None if relations is None else tuple(map(_relation, relations)),
        None if label is None else (label,) if isinstance(label, str) else tuple(dict.fromkeys(label)),
        annotation_from_json(against) if against else None,
    )


def _span(data: SpanJson) -> Span:
    sources = tuple(data.get("sources", ()))
    return Span(data["start"], data["end"], data["label"] or "", data.get("score"), sources, data.get("meta"))


def _relation(data: RelationJson) -> Relation:
    return Relation(data["head"], data["tail"], data["label"], data.get("score"), data.get("meta"))


def span_to_json(span: Span) -> dict[str, Any]:
    data: dict[str, Any] = {"start": span.start, "end": span.end, "label": span.label or None}
    if span.sources:
        data["sources"] = list(span.sources)
    if span.checked is not None:
        data["checked"] = span.checked
    return _with_details(data, span)


def _with_details(data: dict[str, Any], item: Span | Relation) -> dict[str, Any]:
    if item.score is not None:
        data["score"] = item.score
    if item.meta:
        data["meta"] = item.meta
    return data


def annotation_to_json(annotation: Annotation) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if annotation.spans is not None:
        data["spans"] = list(map(span_to_json, annotation.spans))
    if annotation.relations is not None:
        data["relations"] = [
            _with_details({"head": relation.head, "tail": relation.tail, "label": relation.label}, relation)
            for relation in annotation.relations
        ]
    if annotation.classes is not None:
        data["label"] = annotation.classes[0] if len(annotation.classes) == 1 else list(annotation.classes)
    if annotation.class_score is not None:
        data["label_score"] = annotation.class_score
    if annotation.against:
        data["against"] = annotation_to_json(annotation.against)
    return data


def record_to_json(record: Record) -> dict[str, Any]:
    document = record.document
    optional = {
        "meta": document.meta,
        "worker": record.worker,
        "weak": record.weak,
        "gold": record.gold,
        "decision": record.decision,
    }
    present = {key: value for key, value in optional.items() if value}
    return {"id": document.id, "text": document.text, **annotation_to_json(record.annotation), **present}


def extras_of(record: Record) -> dict[str, Any]:
    """The native keys that another tool's JSON carries along without reading them."""
    data = record_to_json(
        Record(record.document, Annotation(), record.worker, record.weak, record.gold, record.decision)
    )
    return {key: value for key, value in data.items() if key not in ("id", "text")}


def _problem(error: ValidationError) -> str:
    first = error.errors(include_input=False)[0]
    path = ".".join(str(step) for step in first["loc"] if step != "constrained-str" and "[" not in str(step))
    return f"{path}: {first['msg'].lower()}.".removeprefix(": ")


def shaped(shape: TypeAdapter[T], value: object, place: str) -> T:
    """Check a part of another tool's record."""
    try:
        return shape.validate_python(value)
    except ValidationError as error:
        raise InputError(f"{place}: {_problem(error)}") from None


class RecordBuilder:
    """Checks one file's records, and gives an id to those that have none."""

    def __init__(self) -> None:
        self._identify = Identities()

    def __call__(self, raw: object, place: str = "") -> Record:
        try:
            return self._build(raw, place)
        except ValidationError as error:
            problem = _problem(error)
        except UnicodeError:
            problem = "the text holds half of a surrogate pair, which is not valid Unicode."
        except InputError as error:
            problem = str(error)
        raise InputError(f"{place}: {problem}" if place else problem)

    def _build(self, raw: object, place: str) -> Record:
        if not isinstance(raw, Mapping):
            raise InputError('a record must be an object, like {"text": "..."}.')
        others = {}
        if not raw.keys() <= _KEYS:
            known = {key: name for key in raw if (name := str(key).strip().lower()) in _KEYS and name not in raw}
            others = {key: value for key, value in raw.items() if key not in _KEYS and key not in known}
            raw = {known.get(key, key): value for key, value in raw.items()}
        if foreign := {
            key: raw[key] for key in _FLAGS & raw.keys() if str(raw[key]).lower() not in ("true", "false", "none")
        }:
            others |= foreign  # anyone's file may use these names for something else
            raw = {key: value for key, value in raw.items() if key not in foreign}
        if raw.get("label") == "" or raw.get("id") == "" or raw.get("worker") == "":
            raw = {key: value for key, value in raw.items() if value != "" or key == "text"}
        data = _RECORD.validate_python(raw)
        text, worker, meta = data["text"], data.get("worker"), others | (data.get("meta") or {})
        text.encode()  # raises for what no file, tokenizer or database would take
        document = Document(data.get("id") or self._identify(text, meta, worker), text, meta)
        annotation = annotation_from_json(data, data.get("against"))
        annotation.check(text)
        return Record(
            document,
            annotation,
            worker,
            bool(data.get("weak")),
            bool(data.get("gold")),
            bool(data.get("decision")),
            place,
        )
