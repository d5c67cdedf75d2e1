"""Using the model, and how it is doing."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, HTTPException, Response
from typing_extensions import TypedDict

from fusen.core import limits
from fusen.formats.records import RecordJson, record_to_json
from fusen.metrics import HeatMap
from fusen.project.inputs import records_of
from fusen.project.jobs import Job
from fusen.web.access import ANNOTATORS, ANYONE, REVIEWERS, Reviewer, TheProject
from fusen.web.api.shapes import Json, Svg

router = APIRouter(tags=["model"])


class Predictions(TypedDict):
    """`model` is the version that labelled all the documents."""

    model: int
    documents: list[RecordJson]


@router.post("/predict", dependencies=ANYONE, response_model=Predictions)
def predict(
    project: TheProject, texts: Annotated[list[str], Body(embed=True, max_length=limits.TEXTS_PER_REQUEST)]
) -> Response:
    """Label texts with the newest model. Nothing is stored."""
    version, model = project.model()
    return Json({"model": version, "documents": list(map(record_to_json, model.predict(records_of(texts))))})


@router.get("/status", dependencies=ANNOTATORS)
def status(project: TheProject) -> dict[str, Any]:
    """Counts of documents, the latest training, and what the trainer is doing."""
    return project.status()


@router.get("/progress", dependencies=REVIEWERS)
def progress(project: TheProject) -> dict[str, Any]:
    """The status, with counts per label and the learning curves."""
    return project.progress()


@router.post("/jobs/{job}", status_code=202)
def request_job(project: TheProject, caller: Reviewer, job: Job) -> None:
    """Ask the trainer to apply the sources, to look for label errors, or to cross-evaluate."""
    if job == "apply" and not caller.may("owner"):
        raise HTTPException(403, "Applying sources needs the role of owner.")
    project.request(job)


@router.get("/jobs/{job}", dependencies=REVIEWERS)
def job_outcome(project: TheProject, job: Job) -> dict[str, Any]:
    """Whether the job is still `waiting`, and its last `result` or `error`."""
    return project.outcome(job)


@router.get("/cross-evaluation.svg", dependencies=REVIEWERS, response_class=Svg)
def cross_evaluation(project: TheProject) -> str:
    """The last cross-evaluation as a heat map."""
    return HeatMap(**project.outcome("cross_evaluation")["result"] or {"rows": [], "columns": [], "values": []}).svg()
