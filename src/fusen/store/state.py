"""Named values and counters of a project."""

from typing import Any, Literal

from sqlalchemy import Connection, select

from fusen.store.schema import counters, state

Counter = Literal["documents", "labels", "votes"]
"""Each rises with every change to what it names, so that other processes can tell what is out of date."""


def get(connection: Connection, name: str, default: Any = None) -> Any:
    value = connection.scalar(select(state.c.value).where(state.c.name == name))
    return default if value is None else value


def put(connection: Connection, name: str, value: object) -> None:
    connection.execute(state.delete().where(state.c.name == name))
    connection.execute(state.insert().values(name=name, value=value))


def changes(connection: Connection) -> dict[str, int]:
    stored = dict(connection.execute(select(counters.c.name, counters.c.value)).all())
    return {"documents": 0, "labels": 0, "votes": 0} | stored


def note_change(connection: Connection, counter: Counter) -> None:
    raised = counters.update().where(counters.c.name == counter).values(value=counters.c.value + 1)
    if not connection.execute(raised).rowcount:
        connection.execute(counters.insert().values(name=counter, value=1))
