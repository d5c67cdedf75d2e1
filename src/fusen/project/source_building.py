"""Building a registered source, with what it may know of the project."""

from collections.abc import Iterator, Mapping
from typing import Any

from fusen.consensus import by_hand
from fusen.core import Record
from fusen.project.reading import with_votes
from fusen.project.snapshot import pairing_of
from fusen.project.workspace import Workspace
from fusen.sources import Source, SourceContext, Term
from fusen.sources.protocol import build_source
from fusen.store import documents, labels, sources, state
from fusen.store.sources import Registered


def labelled_examples(workspace: Workspace, limit: int | None = None) -> list[Record]:
    """Documents that people have labelled. Gold ones only measure, so they are never examples."""
    with workspace.database.read() as connection:
        labelled = ~documents.having("gold") & documents.voted_by(*labels.HUMAN)
        chosen = documents.among_first(limit, labelled) if limit else labelled
        found = (Record(stored.document, by_hand(cast)) for stored, cast in with_votes(connection, chosen))
        return [record for record in found if record.annotation.judged]


def context_for(workspace: Workspace, what: str, options: Mapping[str, Any], key: int = 0) -> SourceContext:
    def terms() -> Iterator[Term]:
        with workspace.database.read() as connection:
            yield from (Term(*row) for row in sources.read_terms(connection, key))

    with workspace.database.read() as connection:
        scheme = labels.all_labels(connection), pairing_of(connection), state.get(connection, "guidelines", "")
    folder = workspace.root / "cache"
    return SourceContext(
        what, workspace.language, options, *scheme, folder, terms, lambda: labelled_examples(workspace, 2000)
    )


def built(workspace: Workspace, source: Registered) -> Source:
    def build() -> Source:
        return build_source(source.kind, context_for(workspace, source.what, source.options, source.key))

    if source.name in workspace.sources_in_code:
        return workspace.sources_in_code[source.name]
    if source.kind in ("dictionary", "model"):  # these take long to load, and depend on nothing but their edition
        return workspace.memo(f"source {source.name}", source.edition, build)
    return build()
