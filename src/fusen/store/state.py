"""Named values and counters of a project."""

from typing import Any, Literal, get_args

from sqlalchemy import Connection, select

from fusen.store.bulk import insert_rows, json_text
from fusen.store.prepared import Prepared, given
from fusen.store.schema import counters, state

Counter = Literal["documents", "labels", "votes", "sources"]
"""Each rises with every change to what it names, so that other processes can tell what is out of date."""
_CHANGING = get_args(Counter)
_VALUE = Prepared(select(state.c.value).where(state.c.name == given("name")))
_REMOVE = Prepared(state.delete().where(state.c.name == given("name")))
_COUNTERS = Prepared(select(counters))
_RAISE = Prepared(
    counters.update()
    .where(counters.c.name == given("which"))
    .values(value=counters.c.value + given("step"))
    .returning(counters.c.value)
)


def get(connection: Connection, name: str, default: Any = None) -> Any:
    value = _VALUE.scalar(connection, name=name)
    return default if value is None else value


def put(connection: Connection, name: str, value: object) -> None:
    _REMOVE(connection, name=name)
    insert_rows(connection, state, [(name, json_text(value))])


def counted(connection: Connection) -> dict[str, int]:
    return dict(_COUNTERS(connection))


def count(connection: Connection, name: str, step: int) -> int:
    if (value := _RAISE.scalar(connection, which=name, step=step)) is None:
        insert_rows(connection, counters, [(name, value := step)])
    return int(value)


def changes(connection: Connection) -> dict[str, int]:
    stored = counted(connection)
    return {name: stored.get(name, 0) for name in _CHANGING}


def note_change(connection: Connection, counter: Counter) -> int:
    return count(connection, counter, 1)
