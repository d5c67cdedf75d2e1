"""Storing and finding documents. A key is a document's number in import order; its id is the user's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from zlib import crc32

from sqlalchemy import ColumnElement, Connection, Select, bindparam, func, select

from fusen.core import Document, NotFoundError
from fusen.store import search_index, state, tallies
from fusen.store.bulk import BATCH, dumped, insert_rows, last_key
from fusen.store.prepared import Prepared, among, given
from fusen.store.schema import ANSWERED, ZERO, documents, voters, votes

Status = Literal["all", "open", "answered", "skipped", "gold"]
KEY = documents.c["key"]
OPEN = (documents.c.gold == False) & (documents.c.answers == ZERO)  # noqa: E712 (an equality can use the index)
# "+ 0" keeps the planner from fetching all open documents by their index, only to sort them by key.
_OPEN_IN_ORDER = (documents.c.answers + 0 == 0) & ~documents.c.gold
_SKIPPED = KEY.in_(select(votes.c.document).where(votes.c.skipped, votes.c.current)) & _OPEN_IN_ORDER
_STATUSES: dict[Status, ColumnElement[bool]] = {
    "all": KEY > 0,
    "open": _OPEN_IN_ORDER,
    "answered": ANSWERED,
    "skipped": _SKIPPED,
    "gold": documents.c.gold == True,  # noqa: E712
}
COLUMNS = select(KEY, documents.c.id, documents.c.text, documents.c.meta, documents.c.gold, documents.c.answers)
_BY_ID = Prepared(COLUMNS.where(documents.c.id == given("id")))
# A statement is a reference cycle: built around the ids, it would keep each batch of a long import in memory.
_BY_IDS = COLUMNS.where(documents.c.id.in_(bindparam("ids", expanding=True)))
_BY_KEYS = Prepared(COLUMNS.where(among(KEY, given("keys"))).order_by(KEY))
_MARK_GOLD = Prepared(documents.update().where(among(KEY, given("keys"))).values(gold=True))
_COUNTS = {
    status: Prepared(select(func.count()).select_from(documents).where(each)) for status, each in _STATUSES.items()
}


@dataclass(frozen=True, slots=True)
class Stored:
    key: int
    document: Document
    gold: bool = False
    answers: int = 0


def _stored(row: Sequence[Any]) -> Stored:
    key, id, text, meta, gold, answers = row
    return Stored(key, Document(id, text, meta or {}), gold, answers)


def fetch(connection: Connection, query: Select[Any] | Prepared, **parameters: object) -> list[Stored]:
    """Run a query that was built on `COLUMNS`."""
    rows = query(connection, **parameters) if isinstance(query, Prepared) else connection.execute(query, parameters)
    return list(map(_stored, rows))


def add(connection: Connection, new: Sequence[Document]) -> list[Stored]:
    stored = [Stored(key, document) for key, document in enumerate(new, last_key(connection, documents) + 1)]
    folded = [(each.key, search_index.searchable(each.document.text)) for each in stored]
    rows = []
    for (key, searched), each in zip(folded, new, strict=True):
        differing = None if searched == (each.text.lower() if each.text.isascii() else each.text) else searched
        rows.append((key, each.id, _shuffle(each.id), 0, 0, 0.0, False, False, each.text, differing, dumped(each.meta)))
    insert_rows(connection, documents, rows)
    search_index.add(connection, folded)
    if new:
        state.note_change(connection, "documents")
    return stored


def _shuffle(id: str) -> int:
    # Multiplying breaks up the patterns that a CRC keeps between ids that differ in one digit.
    return (crc32(id.encode()) * 0x9E3779B97F4A7C15 >> 32) & 0x7FFFFFFF


def mark_gold(connection: Connection, keys: list[int]) -> None:
    with tallies.counting_answered(connection, keys):
        _MARK_GOLD(connection, keys=keys)


def by_ids(connection: Connection, ids: Sequence[str]) -> dict[str, Stored]:
    return {each.document.id: each for each in fetch(connection, _BY_IDS, ids=list(ids))}


def by_id(connection: Connection, id: str) -> Stored:
    if found := fetch(connection, _BY_ID, id=id):
        return found[0]
    raise NotFoundError(f"There is no document with the id {id!r}.")


def by_keys(connection: Connection, keys: Sequence[int]) -> list[Stored]:
    return fetch(connection, _BY_KEYS, keys=list(keys))


def walk(connection: Connection, *conditions: ColumnElement[bool], after: int = 0) -> Iterator[list[Stored]]:
    """Batches of documents, in import order."""
    while batch := fetch(connection, COLUMNS.where(KEY > after, *conditions).order_by(KEY).limit(BATCH // 2)):
        yield batch
        after = batch[-1].key


def having(status: Status) -> ColumnElement[bool]:
    return _STATUSES[status]


def voted_by(*kinds: str) -> ColumnElement[bool]:
    return KEY.in_(select(votes.c.document).join(voters).where(voters.c.kind.in_(kinds)))


def among_first(size: int, condition: ColumnElement[bool] = OPEN) -> ColumnElement[bool]:
    """Whether a document is in `sample`."""
    return KEY.in_(select(KEY).where(condition).order_by(documents.c.shuffle).limit(size))


def count(connection: Connection, status: Status = "all") -> int:
    if status == "all":
        return last_key(connection, documents)
    return tallies.answered(connection) if status == "answered" else int(_COUNTS[status].scalar(connection))


def sample(connection: Connection, size: int, condition: ColumnElement[bool] = OPEN) -> list[Stored]:
    """Always the same pseudo-random documents, so that their cached vectors stay of use."""
    return fetch(connection, COLUMNS.where(condition).order_by(documents.c.shuffle).limit(size))
