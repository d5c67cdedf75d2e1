"""Who is calling, and whether they may."""

import os
import secrets
from hashlib import sha256
from pathlib import Path
from typing import Annotated

from fastapi import Depends, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer

from fusen.project import Project
from fusen.project.users import SESSION_DAYS, Access, Caller
from fusen.project.workspace import OWNER

_BEARER = HTTPBearer(auto_error=False, description="A token from `fusen user token`, or the owner's.")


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


def session_of(request: Request) -> str:
    return request.cookies.get(cookie_name(request), "")


def start_session(request: Request, response: Response, token: str) -> None:
    secure = request.url.scheme == "https" or request.headers.get("x-forwarded-proto") == "https"
    response.set_cookie(cookie_name(request), token, SESSION_DAYS * 86400, httponly=True, samesite="lax", secure=secure)


def csrf_token(request: Request) -> str:
    """Only our own pages know it: it comes from the session's cookie, which no script can read."""
    return sha256(f"csrf {session_of(request)}".encode()).hexdigest()


def _equal(first: str, second: str) -> bool:
    return secrets.compare_digest(first.encode(), second.encode())


def is_owner_token(request: Request, token: str) -> bool:
    return _equal(token, request.app.state.token)


def _identify(request: Request, token: str) -> Caller | None:
    if is_owner_token(request, token):
        return Caller(OWNER, "owner")
    project: Project = request.app.state.project
    return project.users.identify(token) if token else None


class Needs:
    """The dependency by which a route states the least role that may call it."""

    def __init__(self, access: Access) -> None:
        self.access = access

    def __call__(
        self, request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)]
    ) -> Caller:
        if not (caller := _identify(request, bearer.credentials if bearer else session_of(request))):
            raise HTTPException(401, "Sign in, or send a token as `Authorization: Bearer TOKEN`.")
        if (
            not bearer
            and request.method != "GET"
            and not _equal(request.headers.get("x-csrf-token", ""), csrf_token(request))
        ):
            raise HTTPException(403, "This page is out of date. Reload it and try again.")
        if not caller.may(self.access):
            raise HTTPException(403, f"This needs the role of {self.access}.")
        return caller


async def _project(request: Request) -> Project:
    project: Project = request.app.state.project
    return project


TheProject = Annotated[Project, Depends(_project)]
ANYONE = [Depends(Needs("predict"))]
ANNOTATORS = [Depends(Needs("annotator"))]
REVIEWERS = [Depends(Needs("reviewer"))]
OWNERS = [Depends(Needs("owner"))]
Annotator = Annotated[Caller, ANNOTATORS[0]]
Reviewer = Annotated[Caller, REVIEWERS[0]]
