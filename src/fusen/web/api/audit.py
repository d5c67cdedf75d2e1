"""The acceptance check on a masking project."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Query

from fusen.formats.records import Id, Name
from fusen.project.users import Caller
from fusen.web.access import OWNERS, TheProject

router = APIRouter(prefix="/audit", tags=["masking"], dependencies=OWNERS)

Owner = Annotated[Caller, OWNERS[0]]


@router.get("")
def report(project: TheProject) -> dict[str, Any] | None:
    """The newest round as it stands, with the earlier ones; null before the first."""
    found = project.audit.report()
    return found.to_json() if found else None


@router.get("/plan")
def plan(project: TheProject, leak_rate: float = 0.01, confidence: float = 0.95, tolerated: int = 0) -> dict[str, Any]:
    """The size of the sample that a pass mark takes. Nothing is drawn."""
    return project.audit.plan(leak_rate, confidence, tolerated)


@router.post("")
def start(
    project: TheProject,
    caller: Owner,
    leak_rate: Annotated[float, Body()],
    confidence: Annotated[float, Body()] = 0.95,
    tolerated: Annotated[int, Body()] = 0,
    again: Annotated[bool, Body()] = False,
    allow_unreviewed: Annotated[bool, Body()] = False,
) -> dict[str, Any]:
    """Fix the pass mark, and draw the sample. Any round but the first needs `again`."""
    return project.audit.start(
        leak_rate, confidence, tolerated, again=again, allow_unreviewed=allow_unreviewed, by=caller.name
    ).to_json()


@router.get("/document")
def document(project: TheProject, position: Annotated[int | None, Query(ge=1)] = None) -> dict[str, Any] | None:
    """A drawn document as it was masked then; by default the first that is unchecked, or null."""
    return project.audit.document(position)


@router.post("/check")
def check(
    project: TheProject,
    caller: Owner,
    id: Annotated[Id, Body()],
    leaks: Annotated[list[Name], Body(max_length=500)],
    round: Annotated[int | None, Body()] = None,
) -> dict[str, Any]:
    """Record the kinds that leak in a drawn document. An empty list says that it is clean."""
    return project.audit.check({id: leaks}, caller.name, round).to_json()
