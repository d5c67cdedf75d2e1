"""The HTML pages. They hold a frame and forms; their scripts fill in the data from the API."""

from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fusen.formats import FORMATS
from fusen.project.users import Access, Caller, SignInError
from fusen.web import languages
from fusen.web.access import Needs, TheProject, csrf_token, is_owner_token, project_id, start_session
from fusen.web.api.scheme import scheme_to_json

router = APIRouter(include_in_schema=False)

PAGES: dict[str, tuple[str, Access]] = {
    "/": ("annotate", "annotator"),
    "/documents": ("documents", "reviewer"),
    "/concordance": ("concordance", "reviewer"),
    "/labels": ("labels", "owner"),
    "/sources": ("sources", "owner"),
    "/rules": ("rules", "reviewer"),
    "/review": ("review", "reviewer"),
    "/team": ("team", "reviewer"),
    "/progress": ("progress", "reviewer"),
    "/audit": ("audit", "owner"),
    "/data": ("data", "owner"),
}
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, undefined=StrictUndefined
)


def render(request: Request, page: str, status: int = 200, **boot: Any) -> HTMLResponse:
    language = languages.language_of(request)
    messages = languages.messages(language)
    html = _TEMPLATES.get_template(f"{page}.html").render(
        _=lambda message: messages.get(message, message),
        page=page,
        language=language,
        languages=languages.NAMES,
        theme=request.cookies.get("fusen-theme", "auto"),
        formats=FORMATS,
        boot={"messages": messages, **boot},
    )
    return HTMLResponse(html, status)


def _page(name: str, access: Access) -> Callable[..., Response]:
    def show(request: Request, project: TheProject, caller: Annotated[Caller, Depends(Needs(access))]) -> Response:
        about = {"id": project_id(project), "name": project.folder.name, "language": project.language}
        allowed = [path for path, (_, needed) in PAGES.items() if caller.may(needed)]
        user = {"name": caller.name, "role": caller.access, "pages": allowed, "csrf": csrf_token(request)}
        return render(request, name, project=about | scheme_to_json(project), user=user)

    return show


for path, page in PAGES.items():
    router.get(path)(_page(*page))


@router.get("/login")
def sign_in(request: Request, token: str = "") -> Response:
    """Trade the owner's link for a cookie, and drop its token from the address bar."""
    if not is_owner_token(request, token):
        raise HTTPException(401)
    response = RedirectResponse("/", 303)
    start_session(request, response, token)
    return response


@router.get("/join")
def join(request: Request, project: TheProject, token: str = "") -> Response:
    try:
        return render(request, "join", invited=project.users.invited(token))
    except SignInError:
        return render(request, "join", 401, invited=None)
