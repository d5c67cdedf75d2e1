"""How work is handed out, and how well it is done."""

from dataclasses import asdict
from typing import Any, Literal

from fastapi import APIRouter, Request
from fastapi.concurrency import run_in_threadpool

from fusen.core import LabelKind
from fusen.project.quality import agreement_map
from fusen.store.policy import Policy
from fusen.web.access import OWNERS, REVIEWERS, TheProject
from fusen.web.api.shapes import Svg

router = APIRouter(tags=["team"])


@router.get("/team", dependencies=REVIEWERS)
def team(project: TheProject) -> dict[str, Any]:
    """Each person's speed, accuracy and habits, and the agreement overall, per label and per pair."""
    return project.team(fresh=False)


@router.get("/agreement.svg", dependencies=REVIEWERS, response_class=Svg)
def agreement(project: TheProject, kind: LabelKind = "span", measure: Literal["f1", "kappa", "alpha"] = "kappa") -> str:
    """The agreement between each two people, as a heat map."""
    return agreement_map(project.team(fresh=False)["agreement"].get(kind, {"pairs": []}), measure).svg()


@router.get("/assignment", dependencies=REVIEWERS)
def policy(project: TheProject) -> Policy:
    """How documents are handed out."""
    return project.assign()


@router.put("/assignment", dependencies=OWNERS)
async def set_policy(request: Request, project: TheProject, policy: Policy) -> Policy:
    """Change the settings that the body names."""
    named = await request.json()
    return await run_in_threadpool(
        project.assign, **{key: each for key, each in asdict(policy).items() if key in named}
    )
