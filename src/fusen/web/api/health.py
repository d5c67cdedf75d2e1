"""What a load balancer asks. Neither route needs a token."""

from fastapi import APIRouter, HTTPException

from fusen.core import FusenError
from fusen.web.access import TheProject

router = APIRouter(tags=["server"])


@router.get("/health")
async def health() -> dict[str, str]:
    """Answers as soon as the server does."""
    return {"status": "ok"}


@router.get("/ready", responses={503: {"description": "The database does not answer."}})
def ready(project: TheProject) -> dict[str, str]:
    """Answers once the database does."""
    try:
        project.status()
    except FusenError:
        raise HTTPException(503, "The database does not answer.") from None
    return {"status": "ready"}
