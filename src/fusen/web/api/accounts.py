"""Signing in and out, and managing accounts."""

from typing import Annotated, Any

from fastapi import APIRouter, Body, Request, Response

from fusen.formats.records import Name
from fusen.store.accounts import Role
from fusen.web.access import ANNOTATORS, OWNERS, TheProject, cookie_name, session_of, start_session

router = APIRouter(tags=["accounts"])

Field = Annotated[Name, Body(embed=True)]
Password = Annotated[str, Body(max_length=1000)]
Quota = Annotated[int | None, Body(ge=0, lt=2**31)]


@router.post("/session", status_code=204)
def sign_in(request: Request, response: Response, project: TheProject, name: Field, password: Password) -> None:
    """Trade a name and password for a session cookie."""
    start_session(
        request, response, project.users.sign_in(name, password, request.client.host if request.client else "")
    )


@router.post("/join", status_code=204)
def join(request: Request, response: Response, project: TheProject, token: Field, password: Password) -> None:
    """Use up an invitation to set a password, and sign in."""
    start_session(request, response, project.users.join(token, password))


@router.delete("/session", dependencies=ANNOTATORS, status_code=204)
def sign_out(request: Request, response: Response, project: TheProject) -> None:
    """End the cookie's session."""
    project.users.sign_out(session_of(request))
    response.delete_cookie(cookie_name(request))


@router.get("/users", dependencies=OWNERS)
def users(project: TheProject) -> list[dict[str, Any]]:
    """The accounts, with the ids of their API tokens."""
    return project.users.all()


@router.post("/users", dependencies=OWNERS)
def add_user(
    project: TheProject, name: Field, role: Annotated[Role, Body()] = "annotator", quota: Quota = None
) -> dict[str, str]:
    """Create an account. Its owner joins at /join?token=INVITATION."""
    return {"invitation": project.users.add(name, role, quota)}


@router.patch("/users", dependencies=OWNERS, status_code=204)
def change_user(project: TheProject, name: Field, role: Annotated[Role, Body()], quota: Quota = None) -> None:
    """Set an account's role and quota."""
    project.users.change(name, role, quota)


@router.delete("/users", dependencies=OWNERS, status_code=204)
def remove_user(project: TheProject, name: Name) -> None:
    """End an account. Its answers stay."""
    project.users.remove(name)


@router.post("/invitations", dependencies=OWNERS)
def invite(project: TheProject, name: Field) -> dict[str, str]:
    """A new invitation for an account."""
    return {"invitation": project.users.invite(name)}


@router.post("/tokens", dependencies=OWNERS)
def add_token(project: TheProject, name: Field, predict_only: Annotated[bool, Body()] = False) -> dict[str, str]:
    """A new API token. It is shown this once."""
    return {"token": project.users.token(name, predict_only=predict_only)}


@router.delete("/tokens", dependencies=OWNERS, status_code=204)
def revoke_token(project: TheProject, id: Name) -> None:
    """End an API token."""
    project.users.revoke(id)
