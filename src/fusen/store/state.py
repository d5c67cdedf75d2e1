"""Named values and counters of a project."""

from typing import Any, Literal, get_args

from sqlalchemy import Connection, bindparam, select

from fusen.store.schema import counters, state

Counter = Literal["documents", "labels", "votes", "sources"]
"""Each rises with every change to what it names, so that other processes can tell what is out of date."""
_VALUE = select(state.c.value).where(state.c.name == bindparam("name"))


def get(connection: Connection, name: str, default: Any = None) -> Any:
    value = connection.scalar(_VALUE, {"name": name})
    return default if value is None else value


def put(connection: Connection, name: str, value: object) -> None:
    connection.execute(state.delete().where(state.c.name == name))
    connection.execute(state.insert().values(name=name, value=value))


def changes(connection: Connection) -> dict[str, int]:
    stored = dict(connection.execute(select(counters.c.name, counters.c.value)).all())
    return dict.fromkeys(get_args(Counter), 0) | stored


def note_change(connection: Connection, counter: Counter) -> int:
    raised = counters.update().where(counters.c.name == counter).values(value=counters.c.value + 1)
    if value := connection.scalar(raised.returning(counters.c.value)):
        return int(value)
    connection.execute(counters.insert().values(name=counter, value=1))
    return 1
