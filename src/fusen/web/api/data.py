"""Finding, uploading and downloading documents."""

import shutil
import tempfile
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from fusen.core import LabelKind
from fusen.formats import FORMATS
from fusen.formats.records import Name, record_to_json
from fusen.project import Project
from fusen.store.documents import Status
from fusen.web.access import OWNERS, REVIEWERS, TheProject
from fusen.web.api.shapes import Json

router = APIRouter(tags=["data"])

_PREVIEW_CHARACTERS = 400
RAW_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}


def _scratch(project: Project) -> Path:
    """A folder inside the project's, so that its text goes nowhere else."""
    (project.folder / "cache").mkdir(exist_ok=True)
    return Path(tempfile.mkdtemp(dir=project.folder / "cache"))


async def _upload(request: Request, project: TheProject, name: Name) -> AsyncIterator[Path]:
    folder = _scratch(project)
    path = folder / ("upload.gz" if name.lower().endswith(".gz") else "upload")
    try:
        with path.open("wb") as file:
            async for block in request.stream():
                file.write(block)
        yield path
    finally:
        shutil.rmtree(folder)


Upload = Annotated[Path, Depends(_upload)]


@router.get("/documents", dependencies=REVIEWERS)
def search(
    project: TheProject,
    q: Annotated[str, Query(max_length=500)] = "",
    status: Status = "all",
    label: str = "",
    kind: LabelKind = "span",
    after: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> Response:
    """A page of the documents that hold all the words of `q`, each cut to its start. Pass `after` on for the next."""
    rows = project.search(q, status, (kind, label) if label else None, after, limit)
    found = [
        record_to_json(row.record) | {"text": row.record.document.text[:_PREVIEW_CHARACTERS], "status": row.status}
        for row in rows
    ]
    return Json({"documents": found, "after": rows[-1].key if len(rows) == limit else None})


@router.post("/import", dependencies=OWNERS, openapi_extra=RAW_BODY)
def import_file(
    project: TheProject,
    path: Upload,
    name: Name,
    labels: Literal["person", "weak", "gold", "none"] = "person",
    voter: Name | None = None,
    text_column: Name | None = None,
    id_prefix: Annotated[str, Query(max_length=100)] = "",
) -> dict[str, Any]:
    """Import the file in the body. Its `name` tells the format."""
    report = project.import_(
        path,
        voter=voter,
        weak=labels == "weak",
        gold=labels == "gold",
        text_only=labels == "none",
        id_prefix=id_prefix,
        name=name,
        text_column=text_column,
    )
    return report.to_json()


@router.get("/export", dependencies=OWNERS, response_class=FileResponse)
def export(project: TheProject, format: str = "jsonl", votes: bool = False) -> Response:
    """Download every document with its consensus, or each voter's own labels."""
    folder = _scratch(project)
    try:
        project.export(folder / "export", format=format, votes=votes)
    except BaseException:
        shutil.rmtree(folder)
        raise
    name = f"{project.folder.name}{'-votes' if votes else ''}{FORMATS[format.lower()].extensions[0]}"
    return FileResponse(folder / "export", filename=name, background=BackgroundTask(shutil.rmtree, folder))
