"""Statements over many rows."""

from collections.abc import Sequence
from typing import Any

from pydantic_core import to_json
from sqlalchemy import Connection, Table, func, select

BATCH = 2000
"""Keys in one IN list: far below every database's limit on variables."""


def insert_rows(
    connection: Connection, table: Table, rows: Sequence[tuple[Any, ...]], repeats_allowed: bool = False
) -> None:
    """Insert tuples in the table's column order, skipping SQLAlchemy's work per row. JSON goes as `dumped`."""
    if rows:
        statement = str(table.insert().compile(connection)) + " ON CONFLICT DO NOTHING" * repeats_allowed
        connection.exec_driver_sql(statement, rows)


def dumped(value: object) -> str | None:
    return to_json(value, inf_nan_mode="null").decode() if value else None


def last_key(connection: Connection, table: Table) -> int:
    """Writers run one at a time, so each can number its own rows from here."""
    return connection.scalar(select(func.max(table.c["key"]))) or 0
