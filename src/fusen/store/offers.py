"""Which document a person gets next, and what they have open."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, exists, func

from fusen.store.bulk import insert_rows
from fusen.store.documents import COLUMNS, KEY, OPEN, Stored, fetch
from fusen.store.schema import documents, offers, queue, votes
from fusen.store.votes import person


@dataclass(frozen=True, slots=True)
class Offer:
    time: float
    suggested: dict[str, Any] | None


def set_queue(connection: Connection, document_keys: Sequence[int]) -> None:
    connection.execute(queue.delete())
    insert_rows(connection, queue, list(enumerate(document_keys)))


def choose(connection: Connection, name: str) -> Stored | None:
    """The document that the person has open, else the best of the queue, else a random one."""
    voter = person(name)
    seen = exists().where(votes.c.document == KEY, votes.c.voter == voter, votes.c.origin.is_(None))
    wanted = COLUMNS.where(~seen, func.trim(documents.c.text) != "").limit(1)
    # "+ 0" keeps the planner on the short table instead of the index over every open document.
    still_open = (documents.c.answers + 0 == 0) & ~documents.c.gold
    for query in (
        wanted.join(offers).where(offers.c.voter == voter, offers.c.assigned, still_open).order_by(offers.c.time),
        wanted.join(queue).where(still_open).order_by(queue.c.rank),
        wanted.where(OPEN).order_by(documents.c.shuffle),
    ):
        if found := fetch(connection, query):
            return found[0]
    return None


def put(connection: Connection, voter: int, document: int, offer: Offer, assigned: bool) -> None:
    """`assigned` tells a document that Fusen chose from one that the person only looked up."""
    this = offers.delete().where(offers.c.voter == voter, offers.c.document == document)
    assigned |= bool(connection.scalar(this.returning(offers.c.assigned)))
    row = {"voter": voter, "document": document, "time": offer.time, "suggested": offer.suggested}
    connection.execute(offers.insert().values(**row, assigned=assigned))


def take(connection: Connection, voter: int, document: int) -> Offer | None:
    this = offers.delete().where(offers.c.voter == voter, offers.c.document == document)
    row = connection.execute(this.returning(offers.c.time, offers.c.suggested)).first()
    return Offer(*row) if row else None
