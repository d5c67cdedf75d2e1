"""Comments on documents."""

import time
from dataclasses import dataclass

from sqlalchemy import Connection, select

from fusen.store.schema import comments


@dataclass(frozen=True, slots=True)
class Comment:
    """With a `recipient`, it came with their answer being sent back."""

    author: str
    recipient: str | None
    time: float
    text: str


def add(connection: Connection, document: int, author: str, recipient: str | None, text: str) -> None:
    row = {"document": document, "author": author, "recipient": recipient, "time": time.time(), "text": text}
    connection.execute(comments.insert().values(row))


def on(connection: Connection, document: int) -> list[Comment]:
    query = select(comments.c.author, comments.c.recipient, comments.c.time, comments.c.text)
    rows = connection.execute(query.where(comments.c.document == document).order_by(comments.c["key"]))
    return [Comment(*row) for row in rows]
