"""Label Studio's ML-backend protocol. It sends a token as the password of HTTP basic authentication."""

from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response
from fastapi.security import HTTPAuthorizationCredentials, HTTPBasic, HTTPBasicCredentials, HTTPBearer
from pydantic import Field
from typing_extensions import TypedDict

from fusen.core import limits
from fusen.project.label_studio import Event, Task
from fusen.project.users import Caller
from fusen.web.access import Needs, TheProject
from fusen.web.api.shapes import Json

router = APIRouter(prefix="/label-studio", tags=["Label Studio"])

_BASIC = HTTPBasic(auto_error=False, description="Any user name, with a token as the password.")
_BEARER = HTTPBearer(auto_error=False)


def _caller(
    request: Request,
    basic: Annotated[HTTPBasicCredentials | None, Depends(_BASIC)],
    bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(_BEARER)],
) -> Caller:
    if basic:
        bearer = HTTPAuthorizationCredentials(scheme="Bearer", credentials=basic.password)
    if not bearer:
        raise HTTPException(401, "Choose basic authentication in Label Studio, with a token as the password.")
    return Needs("predict")(request, bearer)


_ANYONE = [Depends(_caller)]


class Setup(TypedDict):
    """Label Studio's access token comes with it, and is neither used nor kept."""

    schema: str


class Predicting(TypedDict):
    tasks: Annotated[list[Task], Field(max_length=limits.TEXTS_PER_REQUEST)]
    label_config: str


@router.get("/health", dependencies=_ANYONE)
async def health() -> dict[str, str]:
    """Needs a token, so that a wrong one shows when the backend is connected."""
    return {"status": "UP"}


@router.post("/setup", dependencies=_ANYONE)
def setup(project: TheProject, body: Setup) -> dict[str, str]:
    """Check the labelling configuration, and name the newest model."""
    return {"model_version": project.label_studio.setup(body["schema"])}


@router.post("/predict", dependencies=_ANYONE)
def predict(project: TheProject, body: Predicting) -> Response:
    """For each task a list with its prediction, which is empty while there is no model. Nothing is stored."""
    return Json({"results": project.label_studio.predict(body["tasks"], body["label_config"])})


@router.post("/webhook")
def webhook(project: TheProject, caller: Annotated[Caller, Depends(_caller)], event: Event) -> dict[str, int]:
    """With an owner's token, annotations become votes. Other events, and other callers', are only acknowledged."""
    return {"votes": project.label_studio.hear(event) if caller.may("owner") else 0}
