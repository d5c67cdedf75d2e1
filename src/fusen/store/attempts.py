"""Recent attempts to sign in, which all of a project's server processes count together."""

import time

from sqlalchemy import Connection, func, select

from fusen.store.bulk import insert_rows, last_key
from fusen.store.schema import attempts


def recent(connection: Connection, seconds: float, name: str, address: str) -> tuple[int, int]:
    """The attempts for the name, and those from the address."""
    counts = select(func.count().filter(attempts.c.name == name), func.count().filter(attempts.c.address == address))
    by_name, by_address = connection.execute(counts.where(attempts.c.time >= time.time() - seconds)).one()
    return by_name, by_address


def add(connection: Connection, seconds: float, name: str, address: str) -> None:
    connection.execute(attempts.delete().where(attempts.c.time < time.time() - seconds))
    insert_rows(connection, attempts, [(last_key(connection, attempts) + 1, time.time(), name, address)])


def forget(connection: Connection, name: str) -> None:
    connection.execute(attempts.delete().where(attempts.c.name == name))
