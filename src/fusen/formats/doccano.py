"""Reading doccano's JSON Lines, JSON and CSV: one file, or one for each annotator."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter

from fusen.core import InputError, Record
from fusen.formats.columns import named_column, text_column
from fusen.formats.coverage import answered
from fusen.formats.lines import file_name, stem
from fusen.formats.losses import Losses
from fusen.formats.offsets import CODE_POINTS, UnitEvidence, from_unit
from fusen.formats.options import OFFSET_UNITS, ReadOptions
from fusen.formats.records import LENIENT, OURS, RecordBuilder, shaped
from fusen.formats.rows import read_rows

_TEXT_KEYS = ("text", "data", "column_data")
_LABEL_KEYS = ("label", "labels", "column_label")
_CARRIED_KEYS = ("meta", "worker", "weak", "gold", "decision")
_EVERYONE = "all"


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
class _Example:
    """A record taken apart. `listed` is false where it has no key for spans or classes."""

    rest: dict[str, Any]
    place: str
    listed: bool = False
    spans: Sequence[tuple[int, int, str]] | None = None
    ids: Sequence[str | None] = ()
    relations: Sequence[_Relation] | None = None
    classes: object = None
    unit: str | None = None


def _examples(path: Path, options: ReadOptions) -> Iterator[_Example]:
    keys: tuple[str, str | None] | None = None
    for data, place, in_table in read_rows(path, options):
        if keys is None:
            name = file_name(path, options)
            own = None if options.text_column else next((key for key in _TEXT_KEYS if key in data), None)
            chosen = options.label_column and named_column(data, options.label_column, name)
            keys = own or text_column(data, options, name), chosen
        if not isinstance(data.get(keys[0]), str):
            raise InputError(f"{place}: the record has no {keys[0]!r}.")
        data["text"] = data.pop(keys[0])
        ours = data.pop(OURS) if isinstance(data.get(OURS), dict) else {}
        if "Comments" in data:  # after work in doccano, only the metadata still holds
            ours = {"meta": ours.get("meta")}
        data |= {key: ours[key] for key in _CARRIED_KEYS if ours.get(key)}
        label = data.pop(keys[1] or next((key for key in _LABEL_KEYS if key in data), "label"), None)
        if in_table and isinstance(label, str):
            label = label.split("#") if label else []
        entities, relations, example = data.pop("entities", None), data.pop("relations", None), _Example(data, place)
        example.listed, example.classes, example.unit = label is not None, data.pop("cats", None), ours.get("offsets")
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
        yield example


@dataclass(slots=True)
class _Survey:
    """What a first reading of one file shows. doccano numbers the records of its own exports."""

    labelled: bytearray
    is_export: bool = False
    has_comments: bool = False
    has_spans: bool = False
    unit: str | None = None


def _survey(path: Path, options: ReadOptions, evidence: UnitEvidence) -> _Survey:
    survey = _Survey(bytearray())
    for example in _examples(path, options):
        survey.has_comments |= "Comments" in example.rest
        survey.is_export |= survey.has_comments or isinstance(example.rest.get("id"), int)
        survey.has_spans |= bool(example.spans)
        survey.labelled.append(bool(example.spans or example.classes))
        if example.unit in OFFSET_UNITS:
            survey.unit = example.unit
        elif example.spans and not (options.offsets or options.text_only):
            evidence.add(example.rest["text"], [span[:2] for span in example.spans], example.place)
    return survey


def _labels(example: _Example, unit: str, losses: Losses) -> dict[str, Any]:
    if example.spans is None:
        return {}
    ranges = [span[:2] for span in example.spans]
    if unit != CODE_POINTS and (converted := from_unit(example.rest["text"], ranges, unit)) != ranges:
        if converted is None and from_unit(example.rest["text"], ranges, CODE_POINTS):
            raise InputError(f"{example.place}: a span does not fit the text in {unit}. Try another --offsets.")
        ranges = converted or ranges
    positions: dict[tuple[int, int, str], int] = {}
    by_id = {}
    for (start, end), (*_, label), id in zip(ranges, example.spans, chain(example.ids, repeat(None)), strict=False):
        if start == end or (start, end, label) in positions:
            losses["zero_length" if start == end else "repeated"] += 1
        if start != end:
            by_id[id] = positions.setdefault((start, end, label), len(positions))
    data: dict[str, Any] = {"spans": [{"start": start, "end": end, "label": label} for start, end, label in positions]}
    if example.relations is not None:
        ends = [(by_id.get(each.from_id), by_id.get(each.to_id), each.type) for each in example.relations]
        data["relations"] = [
            {"head": head, "tail": tail, "label": label}
            for head, tail, label in ends
            if head is not None and tail is not None and head != tail
        ]
        losses["loose_relations"] += len(ends) - len(data["relations"])
    return data


def read_annotators(files: Sequence[tuple[Path, ReadOptions]], losses: Losses) -> Iterator[Record]:
    """The files of one project. Nothing but its name says whose each is, or what the offsets count."""
    evidence = UnitEvidence()
    surveys = [_survey(path, options, evidence) for path, options in files]
    unit, has_spans = evidence.unit(), any(survey.has_spans for survey in surveys)
    for (path, options), survey in zip(files, surveys, strict=True):
        name, build = stem(file_name(path, options)), RecordBuilder()
        is_named = name != _EVERYONE and (len(files) > 1 or (survey.has_comments and not options.voter))
        answers, has_worked = bytes(survey.labelled), 1 in survey.labelled
        if options.empty == "nothing" or not (options.empty or survey.is_export):
            answers = b"\1" * len(answers)
        elif not options.empty and has_spans:
            answers = answered(answers, [bytes(each.labelled) for each in surveys if each is not survey])
        for example, is_answer in zip(_examples(path, options), answers, strict=False):
            data = {key: value for key, value in example.rest.items() if value or key != "Comments"}
            if is_answer and not options.text_only:
                if example.listed and example.spans is None and not example.classes:
                    example = replace(example, spans=()) if has_spans else replace(example, classes=[])
                data |= _labels(example, options.offsets or survey.unit or unit, losses)
                if example.classes or (example.classes is not None and (not survey.is_export or not has_spans)):
                    data["label"] = example.classes
            elif not options.text_only and has_worked:
                losses["unseen"] += example.listed or example.spans is not None
            yield build({"worker": name} | data if is_named else data, example.place)


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    return read_annotators([(path, options)], losses)
