"""How much each source of spans marks, and how right it is on labelled documents."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from sqlalchemy import Connection

from fusen.consensus import by_hand
from fusen.core import Document, LabelKind, NotFoundError, Span
from fusen.metrics import Scores
from fusen.project.excerpts import excerpt
from fusen.project.reading import with_votes
from fusen.project.workspace import Workspace
from fusen.rules import Analysis
from fusen.store import documents, labels, sources, votes


def _typed(found: Sequence[Span], truth: Sequence[Span]) -> set[Span]:
    """A span with no type is right if its boundaries are."""
    types = {(span.start, span.end): span.label for span in truth}
    return {span if span.label else replace(span, label=types.get((span.start, span.end), "?")) for span in found}


def _compared(connection: Connection, names: Sequence[str]) -> Iterator[tuple[str, Document, set[Span], set[Span]]]:
    """Each voter's name, a labelled document that it has seen, the true spans and its own."""
    seen_up_to = {source.name: source.applied_document for source in sources.all_sources(connection)}
    for stored, cast in with_votes(connection, documents.voted_by(*labels.HUMAN, "gold")):
        if (truth := by_hand(cast).spans) is not None:
            given = {vote.voter: vote.annotation.spans for vote in cast if vote.kind == "rule"}
            for name in names:
                if given.get(name) is not None or stored.key <= seen_up_to.get(name, 0):
                    yield name, stored.document, set(truth), _typed(given.get(name) or (), truth)


@dataclass(slots=True)
class SourceStats:
    """`coverage` is the share of all documents in which it marks something; `pending` those that it has yet to see."""

    name: str
    kind: str = "imported"
    what: str = ""
    votes_on: Sequence[str] = ("span",)
    spans: int = 0
    coverage: float = 0.0
    pending: int = 0
    failures: int = 0
    dropped: int = 0
    error: str | None = None
    terms: int | None = None
    label_map: dict[str, str] = field(default_factory=dict)
    scores: dict[str, Any] | None = None


@dataclass(frozen=True, slots=True)
class Stats:
    """`rules` has an analysis for relations and one for classes, where weak voters label those."""

    status: dict[str, Any]
    sources: list[SourceStats]
    rules: Mapping[LabelKind, Analysis]

    def to_json(self) -> dict[str, Any]:
        rules = {kind: analysis.to_json() for kind, analysis in self.rules.items()}
        return self.status | {"sources": list(map(asdict, self.sources)), "rules": rules}


def source_stats(workspace: Workspace) -> list[SourceStats]:
    """Every registered source, and every imported weak voter."""
    with workspace.database.read() as connection:
        total, marked = documents.count(connection), votes.spans_by_rules(connection)
        found = {}
        for source in sources.all_sources(connection):
            stats = found[source.name] = SourceStats(
                source.name, source.kind, source.what, source.votes_on, error=source.error
            )
            stats.pending, stats.label_map = total - source.applied_document, source.options.get("map", {})
            stats.failures, stats.dropped = sources.failure_counts(connection, source.key)
            if source.kind in sources.TERM_KINDS:
                stats.terms = sum(sources.term_labels(connection, source.key).values())
        for name, kind in votes.all_voters(connection):
            if kind == "rule":
                found.setdefault(name, SourceStats(name, votes_on=["span"] if name in marked else []))
        for name, (spans, covered) in marked.items():
            if "span" in found[name].votes_on:
                found[name].spans, found[name].coverage = spans, covered / total
        scores: defaultdict[str, Scores] = defaultdict(Scores)
        names = [name for name, stats in found.items() if "span" in stats.votes_on]
        for name, _, truth, given in _compared(connection, names) if names else ():
            scores[name].add_spans(truth, given)
    return [replace(stats, scores=scores[name].to_json() if name in scores else None) for name, stats in found.items()]


def source_errors(workspace: Workspace, name: str, limit: int) -> dict[str, list[dict[str, Any]]]:
    """Excerpts of the spans that a source marked wrongly and of those that it missed, and its failures."""
    errors: dict[str, list[dict[str, Any]]] = {"wrong": [], "missed": [], "failed": []}
    with workspace.database.read() as connection:
        if (name, "rule") not in votes.all_voters(connection):
            raise NotFoundError(f"There is no source called {name!r}. `fusen source list` shows them.")
        for _, document, truth, given in _compared(connection, [name]):
            for bucket, spans in (("wrong", given - truth), ("missed", truth - given)):
                if spans and len(errors[bucket]) < limit:
                    errors[bucket].append(excerpt(document, sorted(spans)))
            if len(errors["wrong"]) == len(errors["missed"]) == limit:
                break
        for source in sources.all_sources(connection):
            if source.name == name:
                errors["failed"] = [
                    {"id": id, "message": message}
                    for _, id, message in sources.read_failures(connection, source.key, limit)
                ]
    return errors
