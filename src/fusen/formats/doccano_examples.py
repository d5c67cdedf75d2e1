"""One record of doccano's, in any of its shapes."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter
from pydantic_core import from_json

from fusen.core import InputError
from fusen.formats.columns import named_column, text_column
from fusen.formats.lines import file_name
from fusen.formats.options import OFFSET_UNITS, ReadOptions
from fusen.formats.records import LENIENT, OURS, shaped
from fusen.formats.rows import read_rows

_TEXT_KEYS = ("text", "data", "column_data")
_LABEL_KEYS = ("label", "labels", "column_label")
_CARRIED_KEYS = ("meta", "worker", "weak", "gold", "decision")


class _Entity(BaseModel):
    model_config = LENIENT
    id: str | None = None
    start: int = Field(validation_alias=AliasChoices("start_offset", "start"))
    end: int = Field(validation_alias=AliasChoices("end_offset", "end"))
    label: str = Field(validation_alias=AliasChoices("label", "type"))


class _Relation(BaseModel):
    model_config = LENIENT
    from_id: str
    to_id: str
    type: str


_ENTITIES, _RELATIONS = TypeAdapter(list[_Entity]), TypeAdapter(list[_Relation])
_TRIPLES = TypeAdapter(list[tuple[int, int, str]], config=LENIENT)


def _are_spans(value: object) -> bool:
    first = value[0] if isinstance(value, list) and value else None
    if isinstance(first, dict):
        return "start_offset" in first or ({"start", "end"} <= first.keys() and bool({"label", "type"} & first.keys()))
    return isinstance(first, list) and len(first) == 3 and isinstance(first[0], int)


def recognises(data: Mapping[str, Any]) -> bool:
    classes = [data.get(key) for key in ("cats", "labels", "column_label")]
    return (
        ({"id", "text"} <= data.keys() and isinstance(data.get("Comments"), list) and "spans" not in data)
        or (isinstance(data.get(OURS), dict) and "text" in data)
        or any(_are_spans(data.get(key)) for key in (*_LABEL_KEYS, "entities"))
        or any(isinstance(each, list) and each and isinstance(each[0], str) for each in classes)
        or (isinstance(data.get("data"), str) and isinstance(data.get("label"), list) and "text" not in data)
    )


def may_be_member(data: Mapping[str, Any]) -> bool:
    """Before version 1.8 there were no `Comments`, and one annotator's file alone can look like anyone's."""
    is_listed = any(isinstance(data.get(key), list) for key in ("label", "entities"))
    return is_listed and isinstance(data.get("id"), int) and "worker" not in data


@dataclass(slots=True)
class Example:
    """A record taken apart. `listed` is false where it has no key for spans or classes."""

    rest: dict[str, Any]
    place: str
    listed: bool = False
    spans: Sequence[tuple[int, int, str]] | None = None
    ids: Sequence[str | None] = ()
    relations: Sequence[_Relation] | None = None
    classes: object = None
    unit: str | None = None


def _from_cells(data: dict[str, Any], label_key: str) -> None:
    """Classes are joined by #. Only in doccano's own export can an empty cell be an answer."""
    if isinstance(cell := data.pop(label_key, None), str) and (cell or "Comments" in data):
        data[label_key] = cell.split("#") if cell else []
    with suppress(KeyError, ValueError):
        data[OURS] = from_json(data[OURS])


def _example(data: dict[str, Any], label_key: str, place: str) -> Example:
    ours = data.pop(OURS) if isinstance(data.get(OURS), dict) else {}
    if "Comments" in data:  # after work in doccano, only the metadata still holds
        ours = {"meta": ours.get("meta")}
    data |= {key: ours[key] for key in _CARRIED_KEYS if ours.get(key)}
    label, entities, relations, classes = (data.pop(key, None) for key in (label_key, "entities", "relations", "cats"))
    unit = next((each for each in OFFSET_UNITS if each == ours.get("offsets")), None)
    example = Example(data, place, label is not None, classes=classes, unit=unit)
    if entities is None and _are_spans(label):
        entities = label
    elif label:
        example.classes = label
    if isinstance(entities, list) and entities and isinstance(entities[0], dict):
        found = shaped(_ENTITIES, entities, place)
        example.spans, example.ids = [(each.start, each.end, each.label) for each in found], [e.id for e in found]
    elif entities is not None:
        example.spans = shaped(_TRIPLES, entities, place)
    example.relations = None if relations is None else shaped(_RELATIONS, relations, place)
    return example


def read_examples(path: Path, options: ReadOptions) -> Iterator[Example]:
    name, text_key, chosen = file_name(path, options), None, None
    for data, place, in_table in read_rows(path, options):
        if text_key is None:
            own = None if options.text_column else next((key for key in _TEXT_KEYS if key in data), None)
            text_key = own or text_column(data, options, name)
            chosen = options.label_column and named_column(data, options.label_column, name)
        if not isinstance(data.get(text_key), str):
            raise InputError(f"{place}: the record has no {text_key!r}.")
        data["text"] = data.pop(text_key)
        label_key = chosen or next((key for key in _LABEL_KEYS if key in data), "label")
        if in_table:
            _from_cells(data, label_key)
        yield _example(data, label_key, place)
