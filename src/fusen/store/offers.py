"""Which document a person gets next, and what they have open. An assigned offer is a lease."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Select, case, exists, func, select

from fusen.core import IMPORTED
from fusen.store.bulk import insert_rows
from fusen.store.documents import COLUMNS, KEY, OPEN, Stored, fetch, having
from fusen.store.policy import Policy
from fusen.store.schema import documents, offers, queue, voters, votes
from fusen.store.votes import all_by, person

EVERYONE = 0


@dataclass(frozen=True, slots=True)
class Offer:
    """`assigned` tells a document that Fusen chose from one that was only looked up; `returned` one sent back."""

    time: float
    assigned: bool
    returned: bool = False
    suggested: dict[str, Any] | None = None


def set_queue(connection: Connection, rankings: dict[int, Sequence[int]]) -> None:
    """Document keys, best first, for EVERYONE and for some people by their voter's key."""
    connection.execute(queue.delete())
    insert_rows(connection, queue, [(voter, *row) for voter, keys in rankings.items() for row in enumerate(keys)])


def _first(connection: Connection, *queries: Select[Any]) -> Stored | None:
    return next((found[0] for query in queries if (found := fetch(connection, query.limit(1)))), None)


def _unseen(voter: int, counting_skips: bool = True) -> Select[Any]:
    own = votes.alias()
    seen = exists().where(own.c.document == KEY, own.c.voter == voter, own.c.current)
    return COLUMNS.where(~(seen if counting_skips else seen.where(~own.c.skipped)), func.trim(documents.c.text) != "")


def returned(connection: Connection, voter: int) -> Stored | None:
    return _first(
        connection, COLUMNS.join(offers).where(offers.c.voter == voter, offers.c.returned).order_by(offers.c.time)
    )


def gold_question(connection: Connection, voter: int) -> Stored | None:
    return _first(connection, _unseen(voter).where(having("gold")).order_by(documents.c.shuffle))


def choose(connection: Connection, voter: int, policy: Policy, checks_imports: bool) -> tuple[Stored, bool] | None:
    """A document with room for this person's answer, and whether they hold it already.

    Call it in a write transaction, so that two people cannot take the last place.
    """
    others = offers.alias()
    leases = select(func.count()).where(others.c.document == KEY, others.c.voter != voter, others.c.assigned)
    held = leases.where(~others.c.returned, others.c.time > time.time() - 60 * policy.lease_minutes).scalar_subquery()
    has_room = ~documents.c.gold & (held < case((documents.c.answers == 0, policy.wanted), else_=documents.c.missing))
    imported = (votes.c.voter == person(IMPORTED)) & votes.c.current
    is_imported = exists().where(imported, votes.c.document == KEY)
    unchecked = ~documents.c.gold & (documents.c.answers + 0 == 1) & (held == 0)
    free, again = _unseen(voter).where(has_room), _unseen(voter, counting_skips=False)
    own = again.join(offers).where(offers.c.voter == voter, offers.c.assigned).order_by(offers.c.time)
    if found := _first(connection, own.where(has_room | documents.c.gold | (unchecked & is_imported))):
        return found, True
    queries = [free.where(documents.c.missing > 0).order_by(documents.c.missing, KEY)]
    if policy.mode == "all":
        skipped = (
            again.join(votes).where(all_by(voter), votes.c.skipped, votes.c.current, has_room).order_by(votes.c["key"])
        )
        queries += [free.where(documents.c.answers == 0).order_by(KEY), skipped]
    else:
        queries += [
            free.join(queue).where(queue.c.voter == whose).order_by(queue.c.rank) for whose in (voter, EVERYONE)
        ]
        queries += [free.where(OPEN).order_by(documents.c.shuffle)]
    if checks_imports:
        queries.append(
            _unseen(voter)
            .join(votes)
            .where(all_by(person(IMPORTED)), votes.c.current, unchecked)
            .order_by(votes.c["key"])
        )
    return (found, False) if (found := _first(connection, *queries)) else None


def _this(voter: int, document: int) -> Any:
    return (offers.c.voter == voter) & (offers.c.document == document)


_FIELDS = offers.c.time, offers.c.assigned, offers.c.returned, offers.c.suggested


def get(connection: Connection, voter: int, document: int) -> Offer | None:
    row = connection.execute(select(*_FIELDS).where(_this(voter, document))).first()
    return Offer(*row) if row else None


def put(connection: Connection, voter: int, document: int, offer: Offer) -> None:
    take(connection, voter, document)
    row = {column.name: getattr(offer, column.name) for column in _FIELDS}
    connection.execute(offers.insert().values(voter=voter, document=document, **row))


def note_suggestions(connection: Connection, voter: int, document: int, suggested: dict[str, Any]) -> None:
    connection.execute(offers.update().where(_this(voter, document)).values(suggested=suggested))


def take(connection: Connection, voter: int, document: int) -> Offer | None:
    row = connection.execute(offers.delete().where(_this(voter, document)).returning(*_FIELDS)).first()
    return Offer(*row) if row else None


def people_at_work(connection: Connection) -> dict[int, str]:
    """The keys and names of those who were handed a document in the last hour."""
    query = (
        select(offers.c.voter, voters.c.name).join(voters).where(offers.c.assigned, offers.c.time > time.time() - 3600)
    )
    return dict(connection.execute(query).all())
