"""The application: its routes, and how errors become replies."""

from collections.abc import Iterable
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from pkgutil import iter_modules

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import RedirectResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.types import Lifespan

from fusen.core import FusenError, InputError, NotFoundError
from fusen.project import Project
from fusen.project.answering import ConflictError
from fusen.project.project import NoModelError
from fusen.project.scheme import LabelInUseError
from fusen.project.users import ATTEMPT_SECONDS, SignInError, TooManyAttemptsError
from fusen.web import api, pages
from fusen.web.api.shapes import Json
from fusen.web.guard import LOOPBACK, Guard, host_name

# The first class that an error is an instance of decides.
_STATUSES = {
    SignInError: 401,
    TooManyAttemptsError: 429,
    ConflictError: 409,
    LabelInUseError: 409,
    NoModelError: 409,
    NotFoundError: 404,
    InputError: 422,
}


def _refuse(request: Request, error: Exception) -> Response:
    """Every failure is `{"detail": "one plain message"}`, which never repeats what was sent."""
    headers = None
    if isinstance(error, HTTPException):
        if error.status_code == 401 and not request.url.path.startswith("/api/"):
            return pages.render(request, "sign_in", 401)
        if error.status_code == 403 and not request.url.path.startswith("/api/") and request.url.path != "/":
            return RedirectResponse("/", 303)
        status, detail, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        first = error.errors()[0]
        status, detail = 422, f"{'.'.join(map(str, first['loc']))}: {first['msg']}."
        if first["loc"][0] == "body" and "json" not in request.headers.get("content-type", ""):
            detail = "Send a JSON body, with `Content-Type: application/json`."
    elif isinstance(error, UnicodeError):
        status, detail = 422, "The request holds text that is not valid Unicode."
    else:
        status = next((status for kind, status in _STATUSES.items() if isinstance(error, kind)), 503)
        detail = str(error)
        headers = {"Retry-After": str(ATTEMPT_SECONDS)} if status == 429 else None
    return Json({"detail": detail}, status, headers)


def create_app(
    project: Project, token: str, hosts: Iterable[str] = (), lifespan: Lifespan[FastAPI] | None = None
) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from a CDN, so only the description is served.
    app = FastAPI(title="Fusen", version=version("fusen"), docs_url=None, redoc_url=None, lifespan=lifespan)
    app.state.project, app.state.token = project, token
    app.add_middleware(Guard, hosts=LOOPBACK | {host_name(host) or host for host in hosts})
    for kind in (HTTPException, RequestValidationError, UnicodeError, FusenError, OSError):
        app.add_exception_handler(kind, _refuse)

    for module in iter_modules(api.__path__):
        if router := getattr(import_module(f"{api.__name__}.{module.name}"), "router", None):
            app.include_router(router, prefix="/api")
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).parent / "static"))
    return app
