"""Editing the labels and guidelines."""

from dataclasses import asdict
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body

from fusen.core import Label, LabelKind
from fusen.formats.records import Name
from fusen.project import Project
from fusen.web.access import OWNERS, TheProject

router = APIRouter(tags=["labels"], dependencies=OWNERS)


def scheme_to_json(project: Project) -> dict[str, Any]:
    scheme = project.scheme
    labels = [asdict(label) for label in scheme.labels()]
    return {"labels": labels} | {
        name: getattr(scheme, name) for name in ("guidelines", "multiple_classes", "relation_distance", "masks")
    }


@router.get("/scheme")
def scheme(project: TheProject) -> dict[str, Any]:
    """The labels, with how often each is used, and the guidelines."""
    data, uses = scheme_to_json(project), project.scheme.uses()
    return data | {"labels": [each | {"uses": uses.get((each["kind"], each["name"]), 0)} for each in data["labels"]]}


@router.patch("/scheme", status_code=204)
def change_scheme(
    project: TheProject,
    guidelines: Annotated[str | None, Body(max_length=100_000)] = None,
    multiple_classes: Annotated[bool | None, Body()] = None,
    relation_distance: Annotated[int | Literal["sentence"] | None, Body()] = None,
) -> None:
    """Change the guidelines, whether a document may have several classes, or how far relations reach."""
    if relation_distance is not None:
        project.scheme.relation_distance = None if relation_distance == "sentence" else max(0, relation_distance)
    if guidelines is not None:
        project.scheme.guidelines = guidelines
    if multiple_classes is not None:
        project.scheme.multiple_classes = multiple_classes


@router.put("/labels", status_code=204)
def save_label(project: TheProject, label: Label, replaces: Name | None = None) -> None:
    """Add a label, or change the one named `replaces`. Annotations follow a new name."""
    project.scheme.save(label, replaces)


@router.delete("/labels", status_code=204)
def remove_label(project: TheProject, name: Name, kind: LabelKind = "span", force: bool = False) -> None:
    """Remove a label. One that is in use is refused with 409 unless `force` confirms the loss."""
    project.scheme.remove(name, kind, force=force)
