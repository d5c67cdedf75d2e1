"""Reading documents together with their votes."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sqlalchemy import ColumnElement, Connection

from fusen.consensus import by_hand, settle
from fusen.core import IMPORTED, Annotation, Record, Vote
from fusen.project.workspace import Workspace
from fusen.store import documents, state, votes
from fusen.store.documents import Stored


def with_votes(
    connection: Connection, *conditions: ColumnElement[bool], kinds: Sequence[str] = ()
) -> Iterator[tuple[Stored, list[Vote]]]:
    for batch in documents.walk(connection, *conditions):
        current = votes.current(connection, [each.key for each in batch], kinds)
        yield from ((each, current.get(each.key, [])) for each in batch)


def _with_checks(settled: Annotation, checked: bool) -> Annotation:
    spans = settled.spans and tuple(
        replace(each, checked=checked and each.sources != ("inferred",)) for each in settled.spans
    )
    return replace(settled, spans=spans)


def consensus_records(workspace: Workspace) -> Iterator[Record]:
    """Where rules vote, spans say whether a person checked them, and a record that no person judged is `weak`."""
    with workspace.database.read() as connection:
        holds_pairs = state.get(connection, "pair_records", False)
        has_rules = any(kind == "rule" for _, kind in votes.all_voters(connection))
        for stored, cast in with_votes(connection, kinds=("person", "reviewer", "gold", "consensus")):
            settled, weak = settle([vote for vote in cast if vote.kind == "gold"] or cast), False
            if has_rules:
                human = by_hand(cast)
                settled = _with_checks(settled, human.spans is not None)
                is_weak_pair = (
                    len(settled.spans or ()) == 2 and settled.relations is not None and human.relations is None
                )
                weak = (settled.judged and not human.judged) or (holds_pairs and is_weak_pair and not stored.gold)
            yield Record(stored.document, settled, weak=weak, gold=stored.gold)


def gold_records(workspace: Workspace, *conditions: ColumnElement[bool]) -> Iterator[Record]:
    with workspace.database.read() as connection:
        for stored, cast in with_votes(connection, documents.having("gold"), *conditions, kinds=["gold"]):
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
                own = replace(document, meta=vote.meta) if vote.meta and vote.origin else document
                worker = None if vote.voter == IMPORTED else vote.voter
                yield Record(
                    own, vote.annotation, worker, vote.kind == "rule", vote.kind == "gold", vote.kind == "reviewer"
                )
