"""Comments on documents."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, select

from fusen.store.bulk import insert_rows, last_key
from fusen.store.prepared import Prepared, given
from fusen.store.schema import comments

_ON = Prepared(
    select(*comments.c["author", "recipient", "time", "text"])
    .where(comments.c.document == given("document"))
    .order_by(comments.c["key"])
)


@dataclass(frozen=True, slots=True)
class Comment:
    """With a `recipient`, it came with their answer being sent back."""

    author: str
    recipient: str | None
    time: float
    text: str


def add(connection: Connection, document: int, author: str, recipient: str | None, text: str) -> None:
    insert_rows(
        connection, comments, [(last_key(connection, comments) + 1, document, author, recipient, time.time(), text)]
    )


def on(connection: Connection, document: int) -> list[Comment]:
    return [Comment(*row) for row in _ON(connection, document=document)]
