"""The HTML pages. They hold a frame and forms; their scripts fill in the data from the API."""

from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from fusen.formats import FORMATS
from fusen.web import languages
from fusen.web.access import TheProject, caller, cookie_name, is_owner, project_id
from fusen.web.api.scheme import scheme_to_json

router = APIRouter(include_in_schema=False)

PAGES = {
    "/": "annotate",
    "/documents": "documents",
    "/data": "data",
    "/labels": "labels",
    "/progress": "progress",
}
_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, undefined=StrictUndefined
)


def render(request: Request, page: str, status: int = 200, boot: dict[str, Any] | None = None) -> HTMLResponse:
    language = languages.language_of(request)
    messages = languages.messages(language)
    html = _TEMPLATES.get_template(f"{page}.html").render(
        _=lambda message: messages.get(message, message),
        page=page,
        language=language,
        languages=languages.NAMES,
        theme=request.cookies.get("fusen-theme", "auto"),
        formats=FORMATS,
        boot={"messages": messages, **(boot or {})},
    )
    return HTMLResponse(html, status)


def _page(request: Request, project: TheProject) -> Response:
    about = {"id": project_id(project), "name": project.folder.name, "language": project.language}
    return render(request, PAGES[request.url.path], boot={"project": about | scheme_to_json(project)})


for path in PAGES:
    router.get(path, dependencies=[Depends(caller)])(_page)


@router.get("/login")
def sign_in(request: Request, token: str = "") -> Response:
    """Trade the link's token for a cookie, and drop it from the address bar."""
    if not is_owner(request, token):
        raise HTTPException(401)
    response = RedirectResponse("/", 303)
    secure = request.url.scheme == "https"
    response.set_cookie(cookie_name(request), token, 30 * 86400, httponly=True, samesite="lax", secure=secure)
    return response
