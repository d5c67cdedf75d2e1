"""Finding documents by their words, state and labels."""

from sqlalchemy import ColumnElement, Connection, exists, func

from fusen.core import InputError, LabelKind
from fusen.store import labels, search_index
from fusen.store.documents import COLUMNS, KEY, Status, Stored, fetch, having
from fusen.store.schema import GIVEN, ITEMS, documents, votes

_MOST_WORDS = 50


def search(
    connection: Connection,
    words: str,
    status: Status,
    label: tuple[LabelKind, str] | None,
    after: int,
    limit: int,
    *conditions: ColumnElement[bool],
) -> list[Stored]:
    """Documents that hold every word, in any width or case, or whose id is `words`."""
    query = COLUMNS.where(having(status), *conditions)
    wanted = list(dict.fromkeys(search_index.searchable(words).split()))
    if len(wanted) > _MOST_WORDS:
        raise InputError(f"A search can have {_MOST_WORDS} words at most.")
    order: ColumnElement[int] = KEY
    own = votes.alias()
    if label:
        items, key = ITEMS[label[0]], labels.keys(connection).get(label, 0)
        used = exists().where(items.c.vote == own.c["key"], items.c.role == GIVEN, items.c.label == key)
        query = query.where(exists().where(own.c.document == KEY, own.c.current, used))
    by_id = fetch(connection, query.where(documents.c.id == words.strip(), KEY > after)) if wanted else []
    searched = func.coalesce(documents.c.folded, documents.c.text)
    query = query.where(*(searched.icontains(word, autoescape=True) for word in wanted))
    if (narrowed := search_index.may_hold(connection, wanted)) is not None:
        order = search_index.TABLE.c.rowid
        query = query.join(search_index.TABLE, order == KEY).where(narrowed)
    elif label:  # most documents of a large project have no vote
        order = votes.c.document
        query = query.join(votes).where(~exists().where(own.c.document == KEY, own.c["key"] < votes.c["key"]))
    found = fetch(connection, query.where(order > after).order_by(order).limit(limit))
    return sorted({each.key: each for each in (*found, *by_id)}.values(), key=lambda each: each.key)[:limit]
