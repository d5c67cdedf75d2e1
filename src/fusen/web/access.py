"""Who is calling."""

import os
import secrets
from hashlib import sha256
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from fusen.project import Project
from fusen.project.workspace import OWNER

_BEARER = HTTPBearer(auto_error=False, description="The token of the link that `fusen serve` prints, or FUSEN_TOKEN.")


def owner_token(folder: Path) -> str:
    """FUSEN_TOKEN, or else the project's own, which lasts so that a restart signs nobody out."""
    if token := os.environ.get("FUSEN_TOKEN"):
        return token
    path = folder / ".token"
    path.touch(mode=0o600)
    if not path.read_text().strip():
        path.write_text(secrets.token_urlsafe(24))
    return path.read_text().strip()


def project_id(project: Project) -> str:
    """Tells apart the cookies and drafts of projects that are served from one host."""
    return sha256(os.fsencode(project.folder)).hexdigest()[:12]


def cookie_name(request: Request) -> str:
    return f"fusen-{project_id(request.app.state.project)}"


def is_owner(request: Request, token: str) -> bool:
    return secrets.compare_digest(token.encode(), request.app.state.token.encode())


async def _project(request: Request) -> Project:
    project: Project = request.app.state.project
    return project


async def caller(request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]) -> str:
    if not is_owner(request, bearer.credentials if bearer else request.cookies.get(cookie_name(request), "")):
        raise HTTPException(401, "Sign in with the link that `fusen serve` printed, or send its token.")
    return OWNER


TheProject = Annotated[Project, Depends(_project)]
Caller = Annotated[str, Depends(caller)]
