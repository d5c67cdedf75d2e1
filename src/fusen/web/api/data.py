"""Finding, uploading and downloading documents."""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import FileResponse
from starlette.background import BackgroundTask

from fusen.core import InputError, LabelKind
from fusen.formats import FORMATS, ReadOptions, format_named
from fusen.formats.records import Name, record_to_json
from fusen.project import Project
from fusen.project.previewing import preview
from fusen.store.documents import Status
from fusen.text.cutting import Unit
from fusen.web import uploads
from fusen.web.access import OWNERS, REVIEWERS, TheProject
from fusen.web.api.shapes import Json
from fusen.web.uploads import RAW_BODY, Upload, Waiting

router = APIRouter(tags=["data"])

_PREVIEW_CHARACTERS = 400
_META, _META_FILTERS = "meta.", 50


@router.get("/documents", dependencies=REVIEWERS)
def search(
    request: Request,
    project: TheProject,
    q: Annotated[str, Query(max_length=500)] = "",
    status: Status = "all",
    label: str = "",
    kind: LabelKind = "span",
    after: Annotated[int, Query(ge=0, lt=2**31)] = 0,
    limit: Annotated[int, Query(ge=1, le=500)] = 50,
) -> Response:
    """A page of the documents that hold all the words of `q`, each cut to its start. Pass `after` on for the next.

    `meta.KEY=VALUE` filters on metadata; of a key's several values, one will do.
    """
    query = request.query_params
    meta = {name.removeprefix(_META): query.getlist(name) for name in query if name.startswith(_META)}
    if sum(map(len, meta.values())) > _META_FILTERS:
        raise InputError(f"A search may filter on {_META_FILTERS} values at most.")
    rows = project.search(q, status, (kind, label) if label else None, after, limit, meta=meta)
    found = [
        record_to_json(row.record) | {"text": row.record.document.text[:_PREVIEW_CHARACTERS], "status": row.status}
        for row in rows
    ]
    return Json({"documents": found, "after": rows[-1].key if len(rows) == limit else None})


@router.get("/metadata", dependencies=REVIEWERS)
def metadata(project: TheProject) -> dict[str, list[str]]:
    """The keys of documents' metadata, each with its commonest values."""
    return project.metadata()


@dataclass(frozen=True)
class Importing:
    """The options of `fusen import`; `labels` says what the file's labels are."""

    labels: Literal["person", "weak", "gold", "none"] = "person"
    voter: Name | None = None
    id_prefix: Annotated[str, Query(max_length=100)] = ""
    split: Unit | None = None
    format: Name | None = None
    encoding: Name | None = None
    text_column: Name | None = None
    label_column: Name | None = None
    sheet: Name | None = None
    offsets: Name | None = None
    empty: Name | None = None
    tags: Name | None = None
    label_kind: Name | None = None
    span_label: Name | None = None

    def reading(self, name: str) -> dict[str, Any]:
        shared = {option: value for option, value in vars(self).items() if option in ReadOptions.__annotations__}
        return shared | {"name": name, "text_only": self.labels == "none"}

    def run(self, project: Project, path: Path, name: str) -> dict[str, Any]:
        standing: dict[str, Any] = {"weak": self.labels == "weak", "gold": self.labels == "gold"}
        report = project.import_(path, id_prefix=self.id_prefix, split=self.split, **standing, **self.reading(name))
        return report.to_json()

    def source(self, folder: Path) -> tuple[Path, str]:
        """What to read, and what to call it. Several files are read as a folder, as they may belong together."""
        if not (files := sorted(folder.iterdir())):
            raise InputError("The upload holds no file.")
        return (files[0], files[0].name) if len(files) == 1 and self.format != "folder" else (folder, "upload")


Options = Annotated[Importing, Depends()]


@router.post("/import", dependencies=OWNERS, openapi_extra=RAW_BODY)
def import_file(project: TheProject, path: Upload, name: Name, options: Options) -> dict[str, Any]:
    """Import the file in the body, which is called `name`."""
    return options.run(project, path, name)


@router.post("/uploads", dependencies=OWNERS, status_code=201)
def start_upload(project: TheProject) -> dict[str, str]:
    """Make a place for files that are to be previewed and then imported."""
    return {"upload": uploads.scratch(project).name}


@router.put("/uploads/file", dependencies=OWNERS, status_code=204, openapi_extra=RAW_BODY)
async def add_file(request: Request, folder: Waiting, name: Name) -> None:
    """Add the file in the body to an upload."""
    await uploads.receive(request, folder / uploads.file_name(name))


@router.get("/uploads/preview", dependencies=OWNERS)
def preview_upload(project: TheProject, folder: Waiting, options: Options) -> Response:
    """How the files are read, with their `contents`, a `question` that an option answers, or an `error`."""
    path, name = options.source(folder)
    reading = ReadOptions(project.language, **options.reading(name))
    return Json(preview(path, reading, options.split, project.scheme.labels()))


@router.post("/uploads/import", dependencies=OWNERS)
def import_upload(project: TheProject, folder: Waiting, options: Options) -> dict[str, Any]:
    """Import the files, all or nothing. If that fails, the upload stays for another try."""
    report = options.run(project, *options.source(folder))
    discard_upload(folder)
    return report


@router.delete("/uploads", dependencies=OWNERS, status_code=204)
def discard_upload(folder: Waiting) -> None:
    """Delete an upload's files."""
    shutil.rmtree(folder, ignore_errors=True)


@dataclass(frozen=True)
class Exporting:
    """The options of `fusen export`."""

    format: Name = "jsonl"
    votes: bool = False
    parts: bool = False
    offsets: Name | None = None
    scheme: Name | None = None
    masked: bool | None = None
    allow_unreviewed: bool = False

    def file_name(self, project: Project) -> str:
        is_masked = project.scheme.masks if self.masked is None else self.masked
        if is_masked and project.masking.settings().method == "reversible":
            raise InputError("A reversible export has a map beside it. Use `fusen export`.")
        format = format_named(self.format)
        # doccano tells annotators apart only by their files in a zip.
        extension = ".zip" if format == "doccano" and self.votes else FORMATS[format].extensions[0]
        tool = f"-{format}" * (extension != f".{format}")
        return f"{project.folder.name}{'-votes' * self.votes}{tool}{extension}"


@router.get("/export", dependencies=OWNERS, response_class=FileResponse)
def export(project: TheProject, options: Annotated[Exporting, Depends()]) -> Response:
    """Download every document with its consensus, or each voter's own labels.

    The header `Fusen-Losses` counts what the format could not hold, as `code=count, ...`.
    """
    name, folder = options.file_name(project), uploads.scratch(project)
    try:
        report = project.export(folder / name, **vars(options))
    except BaseException:
        shutil.rmtree(folder)
        raise
    headers = {"Fusen-Losses": ", ".join(f"{each['code']}={each['count']}" for each in report.losses.to_json())}
    return FileResponse(folder / name, headers=headers, filename=name, background=BackgroundTask(shutil.rmtree, folder))


@router.get("/export/losses", dependencies=OWNERS)
def export_losses(project: TheProject, options: Annotated[Exporting, Depends()]) -> dict[str, Any]:
    """What that download would be called, and what it could not hold."""
    report = project.export(name := options.file_name(project), **vars(options), dry_run=True)
    return {"name": name, "records": report.records, "losses": report.losses.to_json()}
