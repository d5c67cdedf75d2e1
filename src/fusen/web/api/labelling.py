"""Getting documents to label, and answering."""

from typing import Annotated, Any, NotRequired

from fastapi import APIRouter, Body, Response
from pydantic import with_config
from typing_extensions import TypedDict

from fusen.formats.records import LENIENT, AnnotationJson, Id, annotation_from_json
from fusen.project import Project
from fusen.web.access import Annotator, TheProject
from fusen.web.api.shapes import Json

router = APIRouter(tags=["labelling"])


@with_config(LENIENT)
class Answer(AnnotationJson):
    """`revision`, as the document came with, guards against overwriting a change made meanwhile."""

    id: Id
    revision: NotRequired[int | None]


class Task(TypedDict):
    """A record with what is suggested for it, what stands already, and its tokens' offsets."""

    id: str
    text: str
    meta: dict[str, Any]
    tokens: list[tuple[int, int]]
    suggestions: AnnotationJson
    answer: AnnotationJson
    revision: int
    gold: bool
    review: bool
    pairs: list[dict[str, Any]]
    comments: list[dict[str, Any]]
    previous: str | None
    following: str | None
    status: dict[str, Any]


class Saved(TypedDict):
    revision: int
    next: Task | None


def _next(project: Project, voter: str) -> dict[str, Any] | None:
    task = project.next(voter)
    return task.to_json() | {"status": project.status()} if task else None


@router.post("/next", response_model=Task, responses={204: {"description": "Nothing is left to label."}})
def next_document(project: TheProject, caller: Annotator) -> Response:
    """The caller's next record, with suggestions. It stays the same until it is answered or skipped."""
    task = _next(project, caller.name)
    return Json(task) if task else Response(status_code=204)


@router.post("/answer", response_model=Saved)
def answer(project: TheProject, caller: Annotator, body: Answer) -> Response:
    """Store the caller's labels for a document. The reply carries the next record."""
    revision = project.answer(body["id"], annotation_from_json(body), caller.name, body.get("revision"))
    return Json({"revision": revision, "next": _next(project, caller.name)})


@router.post("/skip", response_model=Saved)
def skip(project: TheProject, caller: Annotator, id: Annotated[Id, Body(embed=True)]) -> Response:
    """Pass over a document without judging it."""
    return Json({"revision": project.skip(id, caller.name), "next": _next(project, caller.name)})


@router.get("/document", response_model=Task)
def document(project: TheProject, caller: Annotator, id: Id) -> Response:
    """One record, with its answer or suggestions."""
    return Json(project.task(id, caller.name).to_json() | {"status": project.status()})
