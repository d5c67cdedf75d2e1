"""Reviewing answers."""

from typing import Annotated, Literal

from fastapi import APIRouter, Body, HTTPException, Response

from fusen.formats.records import Id, Name, annotation_from_json
from fusen.web.access import REVIEWERS, Annotator, Reviewer, TheProject
from fusen.web.api.labelling import Answer
from fusen.web.api.shapes import Json

router = APIRouter(tags=["review"])


@router.get("/review/queue", dependencies=REVIEWERS)
def queue(project: TheProject, name: str = "disputed") -> list[str]:
    """The ids that wait in a queue: disputed, errors, inferred, commented, answered or reviewed."""
    return project.review.queue(name, 500)


@router.get("/review", dependencies=REVIEWERS)
def open_review(project: TheProject, id: Id) -> Response:
    """A record with its consensus, and every answer, change and comment."""
    return Json(project.review.open(id))


@router.post("/review")
def decide(project: TheProject, caller: Reviewer, body: Answer) -> dict[str, int]:
    """Store the labels that stand for a document."""
    return {
        "revision": project.review.decide(body["id"], annotation_from_json(body), caller.name, body.get("revision"))
    }


@router.post("/review/undo", status_code=204)
def undo(
    project: TheProject,
    caller: Reviewer,
    id: Annotated[Id, Body()],
    voter: Annotated[Name, Body()],
    kind: Annotated[Literal["person", "reviewer", "gold"], Body()] = "reviewer",
) -> None:
    """Take back a voter's last change to a document."""
    project.review.undo(id, voter, kind, caller.name)


@router.post("/comments", status_code=204)
def comment(
    project: TheProject,
    caller: Annotator,
    id: Annotated[Id, Body()],
    text: Annotated[str, Body()] = "",
    send_back_to: Annotated[Name | None, Body()] = None,
) -> None:
    """Comment on a document. A reviewer can send it back to someone who answered it."""
    if send_back_to and not caller.may("reviewer"):
        raise HTTPException(403, "Sending back needs the role of reviewer.")
    project.review.comment(id, text, caller.name, send_back_to)
