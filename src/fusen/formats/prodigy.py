"""Prodigy's JSON Lines: manual annotations, choices, and yes-or-no answers on one suggestion."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter

from fusen.core import Annotation, Record, Relation, Span
from fusen.core.errors import located
from fusen.formats.identities import content_id
from fusen.formats.json_values import read_objects
from fusen.formats.lines import file_name, stem
from fusen.formats.losses import Losses
from fusen.formats.objects import as_object
from fusen.formats.offsets import anchored
from fusen.formats.options import ReadOptions
from fusen.formats.records import LENIENT, Name, RecordBuilder, shaped

_YES_OR_NO_VIEWS = ("ner", "spans", "classification")
_DISPLAY_KEYS = {"tokens", "options", "config", "priority", "score", "html"}


class _Span(BaseModel):
    model_config = LENIENT
    start: int
    end: int
    label: Name | None = None
    text: str | None = None
    source: Name | None = None
    answer: str | None = None
    meta: dict[str, Any] | None = None

    def bare(self) -> Span:
        return Span(self.start, self.end, self.label or "")


class _Relation(BaseModel):
    model_config = LENIENT
    head_span: _Span
    child_span: _Span
    label: Name | None = None


class _Task(BaseModel):
    model_config = LENIENT | ConfigDict(extra="allow")
    text: str
    spans: list[_Span] | None = None
    relations: list[_Relation] | None = None
    label: Name | None = None
    accept: list[Name] | None = None
    answer: str | None = None
    view: str | None = Field(None, alias="_view_id")
    is_binary: bool | None = Field(None, alias="_is_binary")
    annotator: str | None = Field(None, alias="_annotator_id")
    session: str | None = Field(None, alias="_session_id")

    def is_yes_or_no(self) -> bool:
        """Files from before `_view_id` have tokens only where spans were marked by hand."""
        if self.view is None and self.is_binary is None:
            suggested = len(self.spans or ()) == 1 and "tokens" not in (self.model_extra or {})
            return bool(self.label) or (suggested and bool(self.spans and self.spans[0].source))
        return self.view in _YES_OR_NO_VIEWS


_TASK = TypeAdapter(_Task)


def recognises(data: Mapping[str, Any]) -> bool:
    return bool({"_input_hash", "_view_id"} & data.keys()) or data.get("answer") in ("accept", "reject", "ignore")


def _marks(task: _Task, losses: Losses) -> Annotation:
    """The spans and relations. An arrow may end on a token that is no span."""
    spans: dict[Span, Span] = {}
    for each in (each for each in task.spans or () if each.answer != "reject"):
        span = Span(*anchored(task.text, each.start, each.end, each.text), each.label or "", meta=each.meta)
        if not span.length or span in spans or not span.label:
            losses["zero_length" if not span.length else "repeated" if span.label else "untyped_spans"] += 1
        else:
            spans[span] = span
    links = task.relations or ()
    typed = [
        (each.head_span.bare(), each.child_span.bare(), Relation(0, 0, each.label)) for each in links if each.label
    ]
    marks = Annotation.linking(tuple(spans.values()), None if task.relations is None else typed)
    losses["untyped_relations"] += len(links) - len(typed)
    losses["loose_relations"] += len(typed) - len(marks.relations or ())
    marks.check(task.text)
    return marks


@dataclass(slots=True)
class _Verdicts:
    """One person's yes-or-no answers on one text. Prodigy stores each as a record of its own."""

    record: Record
    spans: dict[Span, bool] = field(default_factory=dict)
    classes: dict[str, bool] = field(default_factory=dict)

    def records(self, asked: set[str], name: str) -> Iterator[Record]:
        """A yes or no on one span leaves the rest unsaid, as a rule's vote does."""
        classes, refused = (tuple(each for each, said in self.classes.items() if said == yes) for yes in (True, False))
        is_complete = bool(classes) or (bool(refused) and len(refused) == len(asked))
        if is_complete:
            yield replace(self.record, annotation=Annotation(classes=classes))
        spans, wrong = (tuple(each for each, said in self.spans.items() if said == yes) for yes in (True, False))
        against = Annotation(wrong or None, None, None if is_complete else refused or None)
        if spans or against.judged:
            weak = Annotation(spans or None, against=against if against.judged else None)
            yield replace(self.record, annotation=weak, worker=self.record.worker or name, weak=True)
        elif not is_complete:
            yield self.record


def _bare(task: _Task, build: RecordBuilder, place: str) -> Record:
    rest = task.model_extra or {}
    data = {key: value for key, value in rest.items() if not key.startswith("_") and key not in _DISPLAY_KEYS}
    if "_input_hash" in rest:  # whose 32 bits are too few to tell a large set's texts apart
        data.setdefault("id", content_id(task.text, {}))
    return build({"worker": task.annotator or task.session, **data, "text": task.text}, place)


def _answers(task: _Task, bare: Record, losses: Losses) -> Iterable[Record]:
    marks = _marks(task, losses)
    chosen = task.accept if task.accept is not None else [task.label] if task.label else None
    classes = None if chosen is None else tuple(dict.fromkeys(chosen))
    if task.view == "choice" and marks.spans:  # they were only shown, to ask about them
        worker = next((span.source for span in task.spans or () if span.source), "prodigy")
        shown = Record(bare.document, marks, worker, weak=True, place=bare.place)
        return [shown, replace(bare, annotation=Annotation(classes=classes))]
    marked = task.spans is not None or (task.answer and task.view in ("ner_manual", "spans_manual", "relations"))
    return [replace(bare, annotation=replace(marks if marked else Annotation(), classes=classes))]


def read(path: Path, options: ReadOptions, losses: Losses) -> Iterator[Record]:
    build, verdicts = RecordBuilder(), dict[tuple[str, str | None], _Verdicts]()
    for value, place in read_objects(path, options):
        task = shaped(_TASK, as_object(value, place), place)
        bare = _bare(task, build, place)
        with located(place):
            if options.text_only:
                yield bare
            elif task.answer in ("accept", "reject") and task.is_yes_or_no():
                own = verdicts.setdefault((bare.document.id, bare.worker), _Verdicts(bare))
                if task.label:
                    own.classes[task.label] = task.answer == "accept"
                else:
                    own.spans |= dict.fromkeys(_marks(task, losses).spans or (), task.answer == "accept")
            elif task.answer in ("reject", "ignore"):
                losses["skipped"] += 1
                yield bare
            else:
                yield from _answers(task, bare, losses)
    asked = {label for each in verdicts.values() for label in each.classes}
    for each in verdicts.values():
        yield from each.records(asked, options.voter or stem(file_name(path, options)))
