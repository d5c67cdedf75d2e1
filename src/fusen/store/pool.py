"""The open documents among which the next are chosen, and the random stream that is kept apart from that choice.

Both are ranges of the documents' fixed random numbers, so each is a short walk along an index.
"""

from sqlalchemy import ColumnElement, Connection, select

from fusen.store import state
from fusen.store.documents import COLUMNS, KEY, OPEN, Stored, fetch, having, sample
from fusen.store.offers import EVERYONE
from fusen.store.schema import documents, queue, votes

STREAM_EVERY = 10
"""One document in so many belongs to the stream."""
STREAM_LENGTH = 500
"""So many answers measure well enough, and the stream ends there."""
_SHUFFLE = documents.c.shuffle
_STREAM_END = 2**31 // STREAM_EVERY


def stream(connection: Connection, size: int, answered: bool) -> list[Stored]:
    """The stream's answered documents, or those that are still to be asked."""
    wanted = having("answered") if answered else OPEN & ~_was_skipped()
    return sample(connection, size, wanted & (_SHUFFLE < _STREAM_END))


def _was_skipped() -> ColumnElement[bool]:
    return KEY.in_(select(votes.c.document).where(votes.c.skipped, votes.c.current))


def queued(connection: Connection) -> list[Stored]:
    """What is left of the last choice."""
    query = COLUMNS.join(queue).where(queue.c.voter == EVERYONE, _SHUFFLE >= _STREAM_END, ~_was_skipped())
    return [each for each in fetch(connection, query.order_by(queue.c.rank)) if not each.answers and not each.gold]


def window(connection: Connection, size: int) -> list[Stored]:
    """Open documents outside the stream, from where the window stands, and round to the start."""
    start = state.get(connection, "window", _STREAM_END)
    found = sample(connection, size, OPEN & (_SHUFFLE >= start) & ~_was_skipped())
    return found + sample(
        connection, size - len(found), OPEN & _SHUFFLE.between(_STREAM_END, start - 1) & ~_was_skipped()
    )


def move_window(connection: Connection, first: Stored) -> None:
    state.put(connection, "window", connection.scalar(select(_SHUFFLE).where(KEY == first.key)))
