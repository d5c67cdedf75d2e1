"""Files on their way in or out. They lie inside the project's folder, so that its text goes nowhere else."""

import shutil
import tempfile
import time
from collections.abc import AsyncIterator
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from fastapi import Depends, Query, Request

from fusen.core import InputError, NotFoundError
from fusen.formats.records import Name
from fusen.project import Project
from fusen.web.access import TheProject

KEPT_SECONDS = 6 * 3600
_NAME_BYTES = 255
RAW_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}
UploadId = Annotated[str, Query(pattern=r"^\w{1,32}$")]


def _root(project: Project) -> Path:
    return project.folder / "cache" / "transfers"


def scratch(project: Project) -> Path:
    """A new folder. Those that a closed browser or a crash left behind go now."""
    _root(project).mkdir(parents=True, exist_ok=True)
    for folder in _root(project).iterdir():
        with suppress(OSError):
            if folder.stat().st_mtime < time.time() - KEPT_SECONDS:
                shutil.rmtree(folder)
    return Path(tempfile.mkdtemp(dir=_root(project)))


def waiting(project: TheProject, upload: UploadId) -> Path:
    """The folder of files that were uploaded together."""
    if not (folder := _root(project) / upload).is_dir():
        raise NotFoundError("That upload is no longer here. Choose the files again.")
    return folder


def file_name(name: str) -> str:
    if name in (".", "..") or set(name) & set("/\\\0") or len(name.encode()) > _NAME_BYTES:
        raise InputError(f"A file's name cannot be a path, or have more than {_NAME_BYTES} bytes.")
    return name


async def receive(request: Request, path: Path) -> None:
    try:
        with path.open("wb") as file:
            async for block in request.stream():
                file.write(block)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


async def _upload(request: Request, project: TheProject, name: Name) -> AsyncIterator[Path]:
    folder = scratch(project)
    try:
        await receive(request, folder / "upload")
        yield folder / "upload"
    finally:
        shutil.rmtree(folder)


Upload = Annotated[Path, Depends(_upload)]
"""The request's body as a file, for the length of the request."""
Waiting = Annotated[Path, Depends(waiting)]
