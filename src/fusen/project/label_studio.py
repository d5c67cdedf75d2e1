"""`project.label_studio`: predictions for Label Studio's tasks, and its annotations as votes."""

import re
import time
from dataclasses import replace
from typing import TYPE_CHECKING, Any, NotRequired

from pydantic import with_config
from typing_extensions import TypedDict

from fusen.core import Annotation, Document, InputError, Label, Record, Vote
from fusen.core.errors import located
from fusen.formats import Losses
from fusen.formats.label_configs import Controls, parse_label_studio_config
from fusen.formats.label_studio_results import annotation_of, results_of
from fusen.formats.records import LENIENT, OURS, Id, RecordBuilder
from fusen.project.answering import as_own
from fusen.project.parts import stored_as
from fusen.project.workspace import Workspace
from fusen.store import state, votes
from fusen.text import fold

if TYPE_CHECKING:
    from fusen.project.project import Project

ORIGIN = "Label Studio"
_UNNAMED = "$undefined$"  # the field of a task that came from a plain text file


@with_config(LENIENT)
class Task(TypedDict):
    id: NotRequired[Id]
    data: dict[str, Any]
    meta: NotRequired[dict[str, Any] | None]


@with_config(LENIENT)
class Answer(TypedDict):
    id: int
    completed_by: NotRequired[Id | None]
    result: NotRequired[list[Any] | None]
    was_cancelled: NotRequired[bool]
    ground_truth: NotRequired[bool]


class Origin(TypedDict):
    id: int
    label_config: str


class Event(TypedDict):
    """Bulk events have lists under the same keys as single ones."""

    action: str
    project: NotRequired[Origin]
    task: NotRequired[Task | list[Any]]
    annotation: NotRequired[Answer | list[Any]]
    annotations: NotRequired[list[Answer]]


def _configuration(xml: str) -> tuple[list[Label], Controls]:
    with located("The labelling configuration"):
        labels, controls = parse_label_studio_config(xml)
        if not (controls.spans or controls.classes) or not re.search(r"<Text\b", xml):
            raise InputError("it needs a Text tag, and a Labels or Choices tag.")
        if re.search(r"""(?i)<Text\b[^<>]*\bvalueType=["']url""", xml):
            raise InputError('tasks must hold their texts. Fusen fetches none, so remove valueType="url".')
    return labels, controls


def _text(task: Task, controls: Controls) -> str | None:
    text = task["data"].get(controls.data_key, task["data"].get(_UNNAMED))
    return text if isinstance(text, str) else None


def _as_configured(annotation: Annotation, labels: list[Label]) -> Annotation:
    """In the configuration's spelling, and without the labels that it lacks, which Label Studio would refuse."""
    names = {(label.kind, fold(label.name)): label.name for label in labels}
    spelt = annotation.relabelled(lambda kind, name: names.get((kind, fold(name)), ""))
    spans = tuple(span for span in spelt.spans or () if span.label)
    linked = Annotation.linking(spans, (link for link in spelt.links() if link[2].label))
    return replace(linked, classes=tuple(filter(None, spelt.classes or ())), class_score=annotation.class_score)


def _prediction(annotation: Annotation, text: str, controls: Controls, version: str) -> dict[str, Any]:
    """Its score is that of its most doubtful label, by which Label Studio can order the tasks."""
    scores = [span.score for span in annotation.spans or ()] + [link.score for link in annotation.relations or ()]
    scores += [annotation.class_score] if annotation.classes else []
    score = min((score for score in scores if score is not None), default=None)
    return {"model_version": version, "score": score, "result": results_of(annotation, text, controls)}


def _version(number: int) -> str:
    return f"fusen-{number}"


class LabelStudio:
    def __init__(self, workspace: Workspace, project: "Project") -> None:
        self._workspace, self._project = workspace, project

    def setup(self, configuration: str) -> str:
        """Check a labelling configuration, and name the newest model. A new name makes Label Studio ask again."""
        _configuration(configuration)
        return _version(self._workspace.models.version())

    def predict(self, tasks: list[Task], configuration: str) -> list[list[dict[str, Any]]]:
        """Each task's predictions: one, or none if it has no text or there is no model yet."""
        labels, controls = _configuration(configuration)
        predictions: list[list[dict[str, Any]]] = [[] for _ in tasks]
        if current := self._workspace.models.current():
            texts = {at: text for at, task in enumerate(tasks) if (text := _text(task, controls)) is not None}
            records = current[1].predict(Record(Document("", text)) for text in texts.values())
            for (at, text), record in zip(texts.items(), records, strict=True):
                annotation = _as_configured(record.annotation, labels)
                predictions[at].append(_prediction(annotation, text, controls, _version(current[0])))
        return predictions

    def hear(self, event: Event) -> int:
        """Follow what a person saves or deletes, and give the number of new votes. The trainer does the rest."""
        origin, task, answer = event.get("project"), event.get("task"), event.get("annotation")
        if origin and event["action"] == "ANNOTATIONS_DELETED":
            return sum(self._withdraw(origin, each) for each in event.get("annotations", ()))
        if event["action"] not in ("ANNOTATION_CREATED", "ANNOTATION_UPDATED"):
            return 0
        if not (origin and isinstance(task, dict) and isinstance(answer, dict)):
            raise InputError("The event lacks its annotation, task or project. Let the webhook send its payload.")
        return self._withdraw(origin, answer) if answer.get("was_cancelled") else self._store(origin, task, answer)

    def _store(self, origin: Origin, task: Task, answer: Answer) -> int:
        record = _record(origin, task, answer)
        self._withdraw(origin, answer)  # else an import would keep a class that the person has since taken off
        try:
            report = self._project.import_([record], name=ORIGIN)
        except InputError:  # a task's number may be the id of another text
            record = replace(record, document=replace(record.document, id=f"ls{origin['id']}-{record.document.id}"))
            report = self._project.import_([record], name=ORIGIN)
        # A deletion tells only the annotation's number.
        with self._workspace.database.write() as connection:
            state.put(connection, _key(origin, answer["id"]), [record.document.id, record.worker])
            state.put(connection, _key(origin, [record.document.id, record.worker]), answer["id"])
        return report.votes

    def _withdraw(self, origin: Origin, answer: Answer) -> int:
        """An empty vote takes the place of the annotation's, unless a later annotation has done so."""
        with self._workspace.database.write() as connection:
            stored = state.get(connection, _key(origin, answer["id"]))
            if stored is None or state.get(connection, _key(origin, stored)) != answer["id"]:
                return 0
            id, worker = stored
            keys = [each.key for each in stored_as(connection, [id])[id]]
            own = [
                (key, Vote(vote.voter, Annotation(), vote.kind, time.time(), origin=ORIGIN))
                for key, cast in votes.current(connection, keys, ["person"], [worker]).items()
                for vote in cast
                if vote.annotation.judged
            ]
            votes.append(connection, own)
        return len(own)


def _key(origin: Origin, subject: object) -> str:
    return f"label studio {origin['id']} {subject}"


def _record(origin: Origin, task: Task, answer: Answer) -> Record:
    """Ids and voters are those that importing Label Studio's export gives, so that doing both adds nothing."""
    labels, controls = _configuration(origin["label_config"])
    if (text := _text(task, controls)) is None:
        raise InputError(f"The task has no text in {controls.data_key!r}.")
    meta = (task.get("meta") or {}) | task["data"]
    ours = meta.pop(OURS, None)
    fields = {key: value for key, value in meta.items() if key not in (controls.data_key, _UNNAMED)}
    id = ours.get("id") if isinstance(ours, dict) else task.get("id")
    bare = RecordBuilder()({"id": id, "text": text, "meta": fields, "worker": answer.get("completed_by") or ORIGIN})
    said, kinds = annotation_of(answer.get("result") or [], text, losses := Losses()), {each.kind for each in labels}
    # Whoever submits a task has looked for every kind of label that it offers.
    relates = "relation" in kinds and not losses["untyped_relations"]
    annotation = Annotation(
        said.spans or (() if controls.spans else None), said.relations or (() if relates else None), said.classes
    )
    return replace(bare, annotation=as_own(annotation, Annotation()), gold=answer.get("ground_truth", False))
