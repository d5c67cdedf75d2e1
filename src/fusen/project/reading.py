"""Reading documents together with their votes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection

from fusen.consensus import settle
from fusen.core import Record, Vote
from fusen.project.workspace import Workspace
from fusen.store import documents, votes
from fusen.store.documents import Stored


def with_votes(
    connection: Connection, *conditions: ColumnElement[bool], kinds: Sequence[str] | None = None
) -> Iterator[tuple[Stored, list[Vote]]]:
    for batch in documents.walk(connection, *conditions):
        current = votes.current(connection, [each.key for each in batch], kinds)
        yield from ((each, current.get(each.key, [])) for each in batch)


def consensus_records(workspace: Workspace, *conditions: ColumnElement[bool]) -> Iterator[Record]:
    with workspace.database.read() as connection:
        for stored, cast in with_votes(connection, *conditions):
            yield Record(stored.document, settle(cast), gold=stored.gold)


def gold_records(workspace: Workspace) -> Iterator[Record]:
    with workspace.database.read() as connection:
        for stored, cast in with_votes(connection, documents.having("gold"), kinds=["gold"]):
            yield Record(stored.document, settle(cast), gold=True)


def vote_records(workspace: Workspace) -> Iterator[Record]:
    """One record per voter and document; a document that nobody judged comes alone."""
    with workspace.database.read() as connection:
        for stored, cast in with_votes(connection):
            document = stored.document
            given = [vote for vote in cast if vote.annotation.judged and vote.kind != "consensus"]
            if not given:
                yield Record(document)
            for vote in given:
                own = replace(document, meta=vote.meta) if vote.meta else document
                worker = f"{vote.voter} (review)" if vote.kind == "reviewer" else vote.voter
                yield Record(own, vote.annotation, worker, vote.kind == "rule", vote.kind == "gold")
