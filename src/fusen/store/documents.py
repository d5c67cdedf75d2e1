"""Storing and finding documents. A key is a document's number in import order; its id is the user's."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal
from zlib import crc32

from sqlalchemy import ColumnElement, Connection, Select, exists, func, select

from fusen.core import Document, LabelKind, NotFoundError
from fusen.store import labels, state
from fusen.store.bulk import BATCH, dumped, insert_rows, last_key
from fusen.store.schema import GIVEN, documents, voters, votes
from fusen.text import fold

Status = Literal["all", "open", "answered", "skipped", "gold"]
KEY = documents.c["key"]
OPEN = (documents.c.gold == False) & (documents.c.answers == 0)  # noqa: E712 (an equality can use the index)
_ANSWERED = (documents.c.gold == False) & (documents.c.answers > 0)  # noqa: E712
_SKIPPED = KEY.in_(select(votes.c.document).where(votes.c.skipped, votes.c.current)) & OPEN
_STATUSES: dict[Status, ColumnElement[bool]] = {
    "all": KEY > 0,
    "open": OPEN,
    "answered": _ANSWERED,
    "skipped": _SKIPPED,
    "gold": documents.c.gold == True,  # noqa: E712
}
COLUMNS = select(KEY, documents.c.id, documents.c.text, documents.c.meta, documents.c.gold, documents.c.answers)


@dataclass(frozen=True, slots=True)
class Stored:
    key: int
    document: Document
    gold: bool = False
    answers: int = 0


def _stored(row: Sequence[Any]) -> Stored:
    key, id, text, meta, gold, answers = row
    return Stored(key, Document(id, text, meta or {}), gold, answers)


def fetch(connection: Connection, query: Select[Any], **parameters: object) -> list[Stored]:
    """Run a query that was built on `COLUMNS`."""
    return list(map(_stored, connection.execute(query, parameters)))


def _folded(text: str) -> str | None:
    folded = fold(text)
    return None if text.isascii() or folded == text else folded


def add(connection: Connection, new: Sequence[Document]) -> list[Stored]:
    stored = [Stored(key, document) for key, document in enumerate(new, last_key(connection, documents) + 1)]
    rows = [
        (key, each.id, _shuffle(each.id), 0, 0, 0.0, False, False, each.text, _folded(each.text), dumped(each.meta))
        for key, each in ((each.key, each.document) for each in stored)
    ]
    insert_rows(connection, documents, rows)
    if new:
        state.note_change(connection, "documents")
    return stored


def _shuffle(id: str) -> int:
    # Multiplying breaks up the patterns that a CRC keeps between ids that differ in one digit.
    return (crc32(id.encode()) * 0x9E3779B97F4A7C15 >> 32) & 0x7FFFFFFF


def mark_gold(connection: Connection, keys: list[int]) -> None:
    connection.execute(documents.update().where(KEY.in_(keys)).values(gold=True))


def by_ids(connection: Connection, ids: Sequence[str]) -> dict[str, Stored]:
    return {each.document.id: each for each in fetch(connection, COLUMNS.where(documents.c.id.in_(ids)))}


def by_id(connection: Connection, id: str) -> Stored:
    if found := fetch(connection, COLUMNS.where(documents.c.id == id)):
        return found[0]
    raise NotFoundError(f"There is no document with the id {id!r}.")


def by_keys(connection: Connection, keys: Sequence[int]) -> list[Stored]:
    return [
        each
        for start in range(0, len(keys), BATCH)
        for each in fetch(connection, COLUMNS.where(KEY.in_(keys[start : start + BATCH])).order_by(KEY))
    ]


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
    return connection.scalar(select(func.count()).select_from(documents).where(having(status))) or 0


def sample(connection: Connection, size: int, condition: ColumnElement[bool] = OPEN) -> list[Stored]:
    """Always the same pseudo-random documents, so that their cached vectors stay of use."""
    return fetch(connection, COLUMNS.where(condition).order_by(documents.c.shuffle).limit(size))


def search(
    connection: Connection,
    words: str,
    status: Status,
    label: tuple[LabelKind, str] | None,
    after: int,
    limit: int,
) -> list[Stored]:
    """Documents that hold every word, in any width or case, or whose id is `words`."""
    query = COLUMNS.where(KEY > after, having(status))
    searched = func.coalesce(documents.c.folded, documents.c.text)
    for word in fold(words).split():
        query = query.where(searched.contains(word, autoescape=True) | (documents.c.id == words.strip()))
    if label:
        items, key = labels.ITEMS[label[0]], labels.keys(connection).get(label, 0)
        used = exists().where(items.c.vote == votes.c["key"], items.c.role == GIVEN, items.c.label == key)
        query = query.where(exists().where(votes.c.document == KEY, votes.c.current, used))
    return fetch(connection, query.order_by(KEY).limit(limit))
