"""Sources and their terms. Nothing here names a file or a folder on the server, and nothing loads Python."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, Query

from fusen.core import InputError
from fusen.formats.records import Name
from fusen.web.access import OWNERS, TheProject
from fusen.web.uploads import RAW_BODY, Upload

router = APIRouter(tags=["sources"], dependencies=OWNERS)

TermKind = Literal["dictionary", "phrases"]
Grow = Annotated[str | None, Query(max_length=500)]


@router.get("/sources")
def sources(project: TheProject) -> dict[str, Any]:
    """Each source's coverage and its scores on labelled documents, and the spaCy pipelines that are installed."""
    from fusen.sources.pretrained import installed_pipelines

    return {"sources": list(map(asdict, project.sources.stats())), "pipelines": installed_pipelines()}


@router.post("/sources", status_code=204)
def add_source(
    project: TheProject,
    kind: Annotated[TermKind | Literal["model", "llm"], Body()],
    what: Annotated[str, Body(max_length=500)] = "",
    name: Annotated[Name | None, Body()] = None,
    grow: Annotated[str | None, Body(max_length=500)] = None,
    model: Annotated[Name | None, Body()] = None,
) -> None:
    """Add an empty list of terms or one from the "examples", a model by its name, or a language model by its URL."""
    from fusen.sources.pretrained import installed_pipelines

    if kind == "model":
        allowed = what in installed_pipelines() or bool(re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", what))
    else:
        allowed = kind == "llm" or what in ("", "examples")
    if not allowed or (what and Path(what).exists() and kind == "model"):
        raise InputError(
            "Name an installed pipeline or a Hugging Face model. Folders are added with `fusen source add`."
        )
    project.sources.add(kind, what, name=name, options={"grow": grow, "model": model})


@router.post("/sources/terms/file", status_code=204, openapi_extra=RAW_BODY)
def upload_terms(
    project: TheProject,
    path: Upload,
    name: Name,
    kind: TermKind = "dictionary",
    source: Name | None = None,
    label: Name | None = None,
    grow: Grow = None,
) -> None:
    """Add a dictionary or head words from the file in the body. Its `name` tells the format."""
    project.sources.add(kind, path, name=source, label=label, reading={"name": name}, options={"grow": grow})


@router.delete("/sources", status_code=204)
def remove_source(project: TheProject, name: Name) -> None:
    """Remove a source or a rule, with its votes."""
    project.sources.remove(name)


@router.put("/sources/map", status_code=204)
def set_label_map(project: TheProject, name: Name, label_map: dict[Name, Name]) -> None:
    """Set what a source's labels become: a label, "?" for no type, or "-" for nothing. "*" stands for the rest."""
    project.sources.set_label_map(name, label_map)


@router.get("/sources/errors")
def errors(project: TheProject, name: Name) -> dict[str, Any]:
    """What a source marked wrongly or missed on labelled documents, and where it failed."""
    return project.sources.errors(name)


@router.get("/sources/terms")
def terms(project: TheProject, name: Name, q: Annotated[str, Query(max_length=500)] = "") -> list[dict[str, Any]]:
    """Up to 100 of a source's terms that hold `q`."""
    return [{"term": term.text, "label": term.label} for term in project.terms.of(name, q, 100)]


@router.put("/sources/terms", status_code=204)
def set_term(
    project: TheProject, name: Name, term: Annotated[Name, Body()], label: Annotated[Name | None, Body()] = None
) -> None:
    """Add or retype a term. With no label, remove it and never propose it again."""
    project.terms.put(name, term, label)


@router.get("/sources/proposals")
def proposals(project: TheProject, name: Name) -> list[dict[str, Any]]:
    """Phrases of the pool that are used as the source's terms are."""
    return list(map(asdict, project.terms.propose(name)))
