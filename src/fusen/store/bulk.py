"""Statements over many rows."""

from collections.abc import Sequence
from functools import cache

from pydantic_core import to_json
from sqlalchemy import Connection, Dialect, Table, func, select

from fusen.store.prepared import Prepared, Row, driver

BATCH = 2000
"""Keys in one IN list: far below every database's limit on variables."""
_WORTH_COPYING = 20


@cache
def _insert(table: Table, dialect: Dialect) -> str:
    return str(table.insert().compile(dialect=dialect))


def insert_rows(connection: Connection, table: Table, rows: Sequence[Row], repeats_allowed: bool = False) -> None:
    """Insert tuples in the table's column order, skipping SQLAlchemy's work per row. JSON goes as `dumped`."""
    if not rows:
        return
    cursor = driver(connection).cursor()
    if connection.dialect.name == "postgresql" and len(rows) > _WORTH_COPYING and not repeats_allowed:
        columns = ", ".join(f'"{column.name}"' for column in table.c)
        with cursor.copy(f'COPY "{table.name}" ({columns}) FROM STDIN') as copy:
            for row in rows:
                copy.write_row(row)
    else:
        cursor.executemany(_insert(table, connection.dialect) + " ON CONFLICT DO NOTHING" * repeats_allowed, rows)


def json_text(value: object) -> str:
    return to_json(value, inf_nan_mode="null").decode()


def dumped(value: object) -> str | None:
    return json_text(value) if value else None


@cache
def _last_key(table: Table) -> Prepared:
    return Prepared(select(func.max(table.c["key"])))


def last_key(connection: Connection, table: Table) -> int:
    """Writers run one at a time, so each can number its own rows from here."""
    return int(_last_key(table).scalar(connection) or 0)
