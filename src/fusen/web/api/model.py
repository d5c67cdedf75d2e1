"""Using the model, and how it is doing."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Response
from typing_extensions import TypedDict

from fusen.core import limits
from fusen.formats.records import RecordJson, record_to_json
from fusen.project.inputs import records_of
from fusen.web.access import TheProject
from fusen.web.api.shapes import Json

router = APIRouter(tags=["model"])


class Predictions(TypedDict):
    """`model` is the version that labelled all the documents."""

    model: int
    documents: list[RecordJson]


@router.post("/predict", response_model=Predictions)
def predict(
    project: TheProject, texts: Annotated[list[str], Body(embed=True, max_length=limits.TEXTS_PER_REQUEST)]
) -> Response:
    """Label texts with the newest model. Nothing is stored."""
    version, model = project.model()
    return Json({"model": version, "documents": list(map(record_to_json, model.predict(records_of(texts))))})


@router.get("/status")
def status(project: TheProject) -> dict[str, Any]:
    """Counts of documents, the latest training, and what the trainer is doing."""
    return project.status()


@router.get("/progress")
def progress(project: TheProject) -> dict[str, Any]:
    """The status, with counts per label and the learning curves."""
    return project.progress()
