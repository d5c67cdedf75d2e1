"""The documents that wait for a reviewer."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, Connection, Text, cast, exists, select

from fusen.store.documents import COLUMNS, KEY, Stored, fetch, having
from fusen.store.schema import GIVEN, comments, documents, offers, spans, voters, votes

_REVIEWED = exists().where(
    votes.c.document == KEY,
    votes.c.current,
    votes.c.judged > 0,
    votes.c.voter == voters.c["key"],
    voters.c.kind == "reviewer",
)
_SENT_BACK = exists().where(offers.c.document == KEY, offers.c.returned)
_INFERRED = (
    select(votes.c.document).join(spans).where(spans.c.role == GIVEN, cast(spans.c.sources, Text) == '["inferred"]')
)
_WAITING = ~documents.c.gold & ~_REVIEWED & ~_SENT_BACK

QUEUES: dict[str, ColumnElement[bool]] = {
    "disputed": _WAITING & (documents.c.dispute > 0),
    "inferred": _WAITING & KEY.in_(_INFERRED),
    "commented": _WAITING & KEY.in_(select(comments.c.document)),
    "answered": _WAITING & having("answered"),
    "reviewed": _REVIEWED,
}


def waiting(connection: Connection, queue: str, limit: int) -> list[Stored]:
    """The most disputed first."""
    return fetch(connection, COLUMNS.where(QUEUES[queue]).order_by(documents.c.dispute.desc(), KEY).limit(limit))


def still_waiting(connection: Connection, ids: Sequence[str]) -> list[Stored]:
    """Those of some documents that nobody has reviewed, in the order given."""
    found = {each.document.id: each for each in fetch(connection, COLUMNS.where(documents.c.id.in_(ids), _WAITING))}
    return [found[id] for id in ids if id in found]
