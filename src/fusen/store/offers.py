"""Which document a person gets next, and what they have open. An assigned offer is a lease."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sqlalchemy import Connection, Select, case, exists, func, select

from fusen.core import IMPORTED
from fusen.store.bulk import dumped, insert_rows
from fusen.store.documents import COLUMNS, KEY, OPEN, Stored, fetch, having
from fusen.store.policy import Policy
from fusen.store.prepared import Prepared, given
from fusen.store.schema import ZERO, documents, offers, queue, voters, votes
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


_VOTER = given("person")
_RETURNED = Prepared(COLUMNS.join(offers).where(offers.c.voter == _VOTER, offers.c.returned).order_by(offers.c.time))


def _unseen(counting_skips: bool = True) -> Select[Any]:
    own = votes.alias()
    seen = exists().where(own.c.document == KEY, own.c.voter == _VOTER, own.c.current)
    query = COLUMNS.where(~(seen if counting_skips else seen.where(~own.c.skipped)), func.trim(documents.c.text) != "")
    return query.limit(1)


def returned(connection: Connection, voter: int) -> Stored | None:
    return next(iter(fetch(connection, _RETURNED, person=voter)), None)


def gold_question(connection: Connection, voter: int) -> Stored | None:
    return next(
        iter(fetch(connection, _unseen().where(having("gold")).order_by(documents.c.shuffle), person=voter)), None
    )


@lru_cache(maxsize=8)
def _choices(policy: Policy, checks_imports: bool) -> list[Prepared]:
    """Where to look for a person's next document, in order. The first is what they hold already.

    "+ 0" keeps the planner from driving a query by the index over all documents' answers.
    """
    others, answers = offers.alias(), documents.c.answers
    leases = select(func.count()).where(others.c.document == KEY, others.c.voter != _VOTER, others.c.assigned)
    held = leases.where(~others.c.returned, others.c.time > given("since")).scalar_subquery()
    has_room = ~documents.c.gold & (held < case((answers == 0, policy.wanted), else_=documents.c.missing))
    is_imported = exists().where(votes.c.voter == person(IMPORTED), votes.c.current, votes.c.document == KEY)
    unchecked = ~documents.c.gold & (answers + 0 == 1) & (held == 0)
    free, again, in_order = _unseen().where(has_room), _unseen(counting_skips=False), votes.c["key"]
    own = again.join(offers).where(offers.c.voter == _VOTER, offers.c.assigned).order_by(offers.c.time)
    queries = [
        own.where(has_room | documents.c.gold | (unchecked & is_imported)),
        free.where(documents.c.missing > ZERO).order_by(documents.c.missing, KEY),
    ]
    if policy.mode == "all":
        skipped = again.join(votes).where(all_by(_VOTER), votes.c.skipped, votes.c.current, has_room)
        queries += [free.where(answers + 0 == 0).order_by(KEY), skipped.order_by(in_order)]
    else:
        queries += [
            free.join(queue).where(queue.c.voter == whose).order_by(queue.c.rank) for whose in (_VOTER, EVERYONE)
        ]
        queries += [free.where(OPEN).order_by(documents.c.shuffle)]
    imports = _unseen().join(votes).where(all_by(person(IMPORTED)), votes.c.current, unchecked).order_by(in_order)
    return list(map(Prepared, queries + [imports] * checks_imports))


def choose(connection: Connection, voter: int, policy: Policy, checks_imports: bool) -> tuple[Stored, bool] | None:
    """A document with room for this person's answer, and whether they hold it already.

    Call it in a write transaction, so that two people cannot take the last place.
    """
    for position, query in enumerate(_choices(policy, checks_imports)):
        if found := fetch(connection, query, person=voter, since=time.time() - 60 * policy.lease_minutes):
            return found[0], position == 0
    return None


_THIS = (offers.c.voter == _VOTER) & (offers.c.document == given("which"))
_FIELDS = offers.c.time, offers.c.assigned, offers.c.returned, offers.c.suggested
_GET = Prepared(select(*_FIELDS).where(_THIS))
_TAKE = Prepared(offers.delete().where(_THIS).returning(*_FIELDS))
_SUGGEST = Prepared(offers.update().where(_THIS).values(suggested=given("json")))


def get(connection: Connection, voter: int, document: int) -> Offer | None:
    return next((Offer(*row) for row in _GET(connection, person=voter, which=document)), None)


def put(connection: Connection, voter: int, document: int, offer: Offer) -> None:
    take(connection, voter, document)
    insert_rows(
        connection, offers, [(voter, document, offer.time, offer.assigned, offer.returned, dumped(offer.suggested))]
    )


def note_suggestions(connection: Connection, voter: int, document: int, suggested: dict[str, Any]) -> None:
    _SUGGEST(connection, person=voter, which=document, json=dumped(suggested))


def take(connection: Connection, voter: int, document: int) -> Offer | None:
    return next((Offer(*row) for row in _TAKE(connection, person=voter, which=document)), None)


def people_at_work(connection: Connection) -> dict[int, str]:
    """The keys and names of those who were handed a document in the last hour."""
    query = (
        select(offers.c.voter, voters.c.name).join(voters).where(offers.c.assigned, offers.c.time > time.time() - 3600)
    )
    return dict(connection.execute(query).all())


def hidden_from(connection: Connection, name: str) -> set[int]:
    """Gold documents, and those that others have answered and this person has had or may yet get."""
    own = votes.alias()
    has_had = exists().where(own.c.document == KEY, own.c.voter == person(name))
    holds = exists().where(offers.c.document == KEY, offers.c.voter == person(name))
    by_others = (
        select(votes.c.document)
        .join(voters)
        .where(voters.c.kind.in_(["person", "reviewer"]), voters.c.name.not_in([name, IMPORTED]))
    )
    unfinished = (documents.c.missing > 0) | (documents.c.answers == 0) | has_had | holds
    return set(connection.scalars(select(KEY).where(documents.c.gold | (KEY.in_(by_others) & unfinished))))
