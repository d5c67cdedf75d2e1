"""Masking texts, and a masking project's settings."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Response
from typing_extensions import TypedDict

from fusen.core import limits
from fusen.formats.records import Id, Name, RecordJson, SpanJson, annotation_from_json, record_to_json
from fusen.web.access import ANYONE, OWNERS, Annotator, TheProject
from fusen.web.api.shapes import Json

router = APIRouter(tags=["masking"])

Terms = Annotated[list[Name] | None, Body(max_length=100_000)]


class Replacement(TypedDict):
    """Where a value of the kind `label` was in the text that was sent, and where its replacement is."""

    start: int
    end: int
    label: str
    masked_start: int
    masked_end: int


class MaskedText(TypedDict):
    text: str
    spans: list[Replacement]


class MaskedTexts(TypedDict):
    documents: list[MaskedText]


@router.post("/mask", dependencies=ANYONE, response_model=MaskedTexts)
def mask(
    project: TheProject,
    texts: Annotated[list[str], Body(max_length=limits.TEXTS_PER_REQUEST)],
    method: Annotated[Literal["tag", "pseudonym", "surrogate"] | None, Body()] = None,
) -> Response:
    """Mask texts with the detectors and the newest model, by `method` or the project's. Nothing is stored."""
    return Json({"documents": [each.to_json() for each in project.masking.mask(texts, method)]})


@router.post("/mask/preview", response_model=RecordJson)
def preview(project: TheProject, caller: Annotator, id: Annotated[Id, Body()], spans: list[SpanJson]) -> Response:
    """A document as it would be exported with these spans."""
    marked = annotation_from_json({"spans": spans}).spans or ()
    return Json(record_to_json(project.masking.preview(id, marked, caller.name)))


@router.get("/masking", dependencies=OWNERS)
def status(project: TheProject) -> dict[str, Any]:
    """The kinds, the method and the lists, and how many documents are unreviewed."""
    return project.masking.status()


@router.patch("/masking", dependencies=OWNERS, status_code=204)
def configure(
    project: TheProject, method: Annotated[str | None, Body()] = None, allow: Terms = None, deny: Terms = None
) -> None:
    """Change how values are replaced, or the terms that always stay or always go."""
    project.masking.configure(method, allow, deny)
