"""Judging the mentions of some words across documents."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query
from typing_extensions import TypedDict

from fusen.core import limits
from fusen.formats.records import Id, Name
from fusen.web.access import REVIEWERS, Reviewer, TheProject

router = APIRouter(tags=["concordance"])


class Mention(TypedDict):
    id: Id
    start: int
    end: int


Mentions = Annotated[list[Mention], Body(default_factory=list, max_length=limits.TEXTS_PER_REQUEST)]


@router.get("/concordance/recurring", dependencies=REVIEWERS)
def recurring(project: TheProject) -> list[dict[str, Any]]:
    """Words that recur in the open documents, with the label that people gave them."""
    return project.concordance.recurring()


@router.get("/concordance", dependencies=REVIEWERS)
def mentions(project: TheProject, words: Name, after: Annotated[int, Query(ge=0, lt=2**31)] = 0) -> dict[str, Any]:
    """A page of the places where the words occur in open documents and have not been judged."""
    return project.concordance.find(words, after)


@router.post("/concordance")
def judge(
    project: TheProject, caller: Reviewer, label: Annotated[Name, Body()], accepted: Mentions, rejected: Mentions
) -> dict[str, int]:
    """Give mentions a span label, or say that they do not have it."""
    return {"documents": project.concordance.judge(label, accepted, rejected, caller.name)}
