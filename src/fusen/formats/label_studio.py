"""Label Studio's tasks, with their annotations and predictions; and its flat JSON-MIN and CSV."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, TypeAdapter
from pydantic_core import from_json

from fusen.core import Annotation, InputError, Record
from fusen.core.errors import located
from fusen.formats.columns import named_column, text_column
from fusen.formats.label_studio_results import annotation_of
from fusen.formats.lines import file_name
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions
from fusen.formats.records import LENIENT, OURS, RecordBuilder, shaped
from fusen.formats.rows import read_rows
from fusen.formats.tables import heading

KINDS = ("spans", "relations", "classes")
_FLAT_KEYS = {"id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time", "agreement", "history"}
_CLASS_HEADINGS = {"label", "labels", "class", "choice", "choices", "category", "topic", "sentiment", "intent"}


class _Answer(BaseModel):
    model_config = LENIENT
    result: list[Any] | None = None
    completed_by: dict[str, Any] | str | None = None
    model_version: str | None = None
    was_cancelled: bool | None = None
    ground_truth: bool | None = None
    fusen: dict[str, Any] | None = None

    def worker(self) -> object:
        person = self.completed_by
        return (person.get("email") or person.get("id")) if isinstance(person, dict) else person


class _Task(BaseModel):
    model_config = LENIENT
    id: str | None = None
    data: dict[str, Any]
    meta: dict[str, Any] | None = None
    annotations: list[_Answer] | None = Field(None, validation_alias=AliasChoices("annotations", "completions"))
    predictions: list[_Answer | int] | None = None  # an export may give only their numbers
    drafts: list[Any] | None = None


_TASK = TypeAdapter(_Task)


def _is_flat(data: Mapping[str, Any]) -> bool:
    return "annotation_id" in data and "annotator" in data


def recognises(data: Mapping[str, Any]) -> bool:
    return _is_flat(data) or (isinstance(data.get("data"), dict) and "text" not in data)


def _parsed(cell: object) -> Any:
    if isinstance(cell, str) and cell.startswith(("[{", '{"choices"')):
        with suppress(ValueError):
            return from_json(cell)
    return cell


def _as_task(row: dict[str, Any], in_table: bool, options: ReadOptions, name: str) -> dict[str, Any]:
    """JSON-MIN has a task's fields before its `id` and the results after. In CSV only their headings tell."""
    keys = [key for key in row if key not in _FLAT_KEYS]
    if options.label_column:
        chosen = [named_column(row, options.label_column, name) if in_table else options.label_column]
    elif in_table or "id" not in row or next(iter(row)) == "id":
        chosen = [key for key in keys if heading(key) in _CLASS_HEADINGS]
    else:
        chosen = [key for key in list(row)[list(row).index("id") :] if key in keys]
    data, results = {}, list[Any]()
    for key in keys:
        value = _parsed(row[key])
        if isinstance(value, list) and value and all(isinstance(each, dict) and "start" in each for each in value):
            results += [{"type": "labels", "value": each} for each in value]
        elif key in chosen and value not in (None, ""):
            said = {"choices": [value]} if isinstance(value, str) else value
            results.append({"value": said if isinstance(said, dict) else {}})
        elif key not in chosen and (value != "" or heading(key) == "text"):
            data[key] = row[key]
    answers = [{"completed_by": row["annotator"] or None, "result": results}] if row["annotation_id"] else []
    return {"id": row.get("id"), "data": data, "annotations": answers}


def _tasks(path: Path, options: ReadOptions) -> Iterator[tuple[_Task, str]]:
    for row, place, in_table in read_rows(path, options):
        if in_table:
            row = {heading(key) if heading(key) in _FLAT_KEYS else key: cell for key, cell in row.items()}
        if _is_flat(row):
            row = _as_task(row, in_table, options, file_name(path, options))
        yield shaped(_TASK, row if isinstance(row.get("data"), dict) else {"data": row}, place), place


def _text_key(task: _Task, options: ReadOptions, name: str) -> str:
    results = [result for answer in task.annotations or () for result in answer.result or ()]
    targets = {str(result.get("to_name")).removeprefix("$") for result in results if isinstance(result, dict)}
    labelled = [key for key, value in task.data.items() if key in targets and isinstance(value, str)]
    texts = [key for key, value in task.data.items() if isinstance(value, str)]
    for likely in () if options.text_column else (labelled, texts):
        if len(likely) == 1:
            return likely[0]
    return text_column(task.data, options, name)


def _types(path: Path, options: ReadOptions) -> set[str]:
    """Whether the project has spans and relations, as then an annotation with none says "nothing here"."""
    found: set[str] = set()
    for task, _ in _tasks(path, options):
        if task.meta and OURS in task.meta and all(answer.fusen for answer in task.annotations or ()):
            continue
        for answer in (*(task.annotations or ()), *(task.predictions or ())):
            results = answer.result or () if isinstance(answer, _Answer) else ()
            found.update(str(result.get("type")).lower() for result in results if isinstance(result, dict))
        if found >= {"labels", "relation"}:
            break
    return found


def _annotation(answer: _Answer, text: str, types: set[str], is_person: bool, losses: Losses) -> Annotation:
    untyped = losses["untyped_relations"]
    annotation = annotation_of(answer.result or [], text, losses)
    judged = (answer.fusen or {}).get("judged")
    if not isinstance(judged, list):
        judged = ["spans"] * ("labels" in types and is_person)
        judged += ["relations"] * ("relation" in types and is_person and losses["untyped_relations"] == untyped)
    filled: dict[str, Any] = {kind: getattr(annotation, kind) or () for kind in KINDS if kind in judged}
    return replace(annotation, **filled)


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    key, build, types = None, RecordBuilder(), set() if options.text_only else _types(path, options)
    for task, place in _tasks(path, options):
        key = key or _text_key(task, options, file_name(path, options))
        if not isinstance(text := task.data.pop(key, None), str):
            raise InputError(f"{place}: the task has no text in {key!r}.")
        meta = dict(task.meta or {})
        ours = meta.pop(OURS, None)
        id, own = (ours.get("id"), ours.get("meta")) if isinstance(ours, dict) else (task.id, None)
        meta |= task.data | (own if isinstance(own, dict) else {})
        bare = build({"id": id, "text": text, "meta": meta}, place)
        people = [answer for answer in task.annotations or () if not answer.was_cancelled]
        models = [answer for answer in task.predictions or () if isinstance(answer, _Answer)]
        if options.text_only or not (people or models):
            yield bare
        if options.text_only:
            continue
        losses["skipped"] += len(task.annotations or ()) - len(people)
        losses["drafts"] += len(task.drafts or ())
        losses["results"] += len(task.predictions or ()) - len(models)
        for at, answer in enumerate((*people, *models)):
            is_person = at < len(people)
            worker = answer.worker() if is_person else answer.model_version or "prediction"
            worker = worker or (f"annotation {at + 1}" if people[1:] else None)
            said = {"worker": worker, "weak": not is_person, "gold": bool(answer.ground_truth)}
            said |= {name: (answer.fusen or {}).get(name) for name in ("worker", "decision") if answer.fusen}
            voter = build({"id": bare.document.id, "text": "", **said}, place)
            with located(place):
                annotation = _annotation(answer, text, types, is_person, losses)
            yield replace(voter, document=bare.document, annotation=annotation)
