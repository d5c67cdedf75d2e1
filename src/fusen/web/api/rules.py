"""Declarative rules and explanations."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException, Request, Response

from fusen.core import LabelKind, Span
from fusen.formats.records import Id, Name, SpanJson, annotation_from_json
from fusen.project import Project
from fusen.web.access import REVIEWERS, Annotator, TheProject
from fusen.web.api.shapes import Json
from fusen.web.languages import language_of

if TYPE_CHECKING:
    from fusen.rules import Rule

router = APIRouter(tags=["rules"])

Bucket = Literal["matches", "tp", "fp", "tn", "fn"]


@dataclass
class TypedRule:
    """A rule in its text form."""

    rule: str
    label: Name
    kind: LabelKind | None = None
    against: bool = False
    reverse: bool = False

    def parsed(self, project: Project) -> "Rule":
        return project.rules.parse(self.rule, self.label, self.kind, against=self.against, reverse=self.reverse)


@router.get("/rules", dependencies=REVIEWERS)
def rules(request: Request, project: TheProject) -> Response:
    """The declarative rules, each said in words; the analysis of all weak voters; and the word lists."""
    from fusen.explain import reads

    listed = [
        {key: value for key, value in rule.to_json().items() if key != "lists"}
        | {"reads": reads(rule, language_of(request)), "explanation": source.options.get("explanation")}
        for source, rule in project.rules.registered()
    ]
    lists = {name: each.entries[:500] for name, each in project.rules.word_lists().items()}
    return Json(project.stats().to_json() | {"declarative": listed, "lists": lists})


@router.post("/rules/preview", dependencies=REVIEWERS)
def preview(request: Request, project: TheProject, typed: TypedRule, bucket: Bucket = "matches") -> Response:
    """A rule's figures, and some of its matches or of one error bucket. Nothing is stored."""
    from fusen.explain import reads

    rule = typed.parsed(project)
    return Json(project.rules.preview(rule, bucket) | {"reads": reads(rule, language_of(request))})


@router.get("/rules/examples", dependencies=REVIEWERS)
def examples(project: TheProject, name: Name, kind: LabelKind, bucket: Bucket = "matches") -> Response:
    """Some matches, or one error bucket, of any weak voter."""
    return Json(project.rules.examples(name, kind, bucket))


@router.get("/rules/terms", dependencies=REVIEWERS)
def suggested_terms(project: TheProject, label: Name, against: bool = False) -> list[dict[str, Any]]:
    """Terms that would make good rules, by P(label | term)."""
    return [term.to_json() for term in project.rules.suggest_terms(label, against)]


@router.put("/rules", dependencies=REVIEWERS, status_code=204)
def save_rule(project: TheProject, typed: TypedRule, replaces: Name | None = None) -> None:
    """Add a rule, or put it in the place of another."""
    project.sources.add_rule(typed.parsed(project), replaces=replaces)


@router.delete("/rules", dependencies=REVIEWERS, status_code=204)
def remove_rule(project: TheProject, name: Name) -> None:
    """Remove a declarative rule."""
    project.sources.remove_rule(name)


@router.put("/word-lists", dependencies=REVIEWERS, status_code=204)
def set_word_list(project: TheProject, name: Annotated[Name, Body()], words: Annotated[list[Name], Body()]) -> None:
    """Set a list that rules and explanations can name. An empty one is removed."""
    project.rules.set_word_list(name, words)


@router.post("/explain")
def explain(
    project: TheProject,
    caller: Annotator,
    text: Annotated[str, Body()],
    label: Annotated[Name, Body()],
    example: Annotated[Id | None, Body()] = None,
    about: Annotated[list[SpanJson] | None, Body(max_length=2)] = None,
    against: Annotated[bool, Body()] = False,
    keep: Annotated[int | None, Body(description="Keep this reading, counted from 0. By default none is.")] = None,
) -> Response:
    """Read the reason why a document has a label. `about` is the span or the pair that is meant."""
    # With no spans named, they would be taken from how others labelled the example.
    if not caller.may("reviewer") and (example is None or (not about and project.rules.kind_of(label) != "class")):
        raise HTTPException(403, "An annotator's explanation needs its example, and the spans that it is about.")
    spans: tuple[Span, ...] = annotation_from_json({"spans": about}).spans or ()
    explained = project.explain(
        text, label, example, against=against, about=spans, reading=keep or 0, voter=caller.name, dry_run=keep is None
    )
    return Json(explained.to_json(with_ids=False))
