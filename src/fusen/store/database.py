"""Connections, transactions and migrations."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Text, column, create_engine, event, inspect, select, table
from sqlalchemy.exc import DatabaseError, IntegrityError

from fusen.core import FusenError

MIGRATIONS = Path(__file__).parent / "migrations"
_WAIT_SECONDS = 120


class StoreError(FusenError):
    """The database cannot be read or written."""


def _configure(connection: Any, _: object) -> None:
    # The driver's own BEGIN skips reads and schema changes, so transactions are begun below.
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "journal_size_limit=67108864"):
        connection.execute(f"PRAGMA {pragma}")


class Database:
    def __init__(self, path: Path) -> None:
        self._engine = create_engine(
            URL.create("sqlite", database=str(path)),
            connect_args={"timeout": _WAIT_SECONDS},
            max_overflow=-1,
            hide_parameters=True,  # they hold documents' text
            json_serializer=lambda value: to_json(value, inf_nan_mode="null").decode(),
            json_deserializer=from_json,
        )
        event.listen(self._engine, "connect", _configure)
        # SQLite makes a second writer poll with growing pauses; threads of one process can simply queue.
        self._writer = threading.Lock()
        self._migrate()

    @contextmanager
    def _transaction(self, *opening: str) -> Iterator[Connection]:
        try:
            with self._engine.begin() as connection:
                for statement in opening:
                    connection.exec_driver_sql(statement)
                yield connection
        except IntegrityError:
            raise
        except DatabaseError as error:
            raise StoreError(f"The project's database failed: {error.orig}. Nothing was changed.") from error

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """A snapshot, which blocks nobody."""
        with self._transaction("BEGIN") as connection:
            yield connection

    @contextmanager
    def write(self, durable: bool = True) -> Iterator[Connection]:
        """The only writer, until the block commits or rolls back.

        A commit that need not be `durable`, such as a lease, does not wait for the disk; a power cut may undo it.
        """
        waiting = f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}"
        with self._writer, self._transaction(waiting, "BEGIN IMMEDIATE") as connection:
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self) -> None:
        # Revisions are named like their files, so an up-to-date project opens without loading Alembic.
        known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
        with self.read() as connection:
            stamped = inspect(connection).has_table("alembic_version")
            stamp = select(column("version_num", Text)).select_from(table("alembic_version"))
            revision = connection.scalar(stamp) if stamped else None
        if revision == known[-1]:
            return
        if revision and revision not in known:
            raise StoreError("This project was written by a newer Fusen. Upgrade Fusen to open it.")
        from alembic import command
        from alembic.config import Config

        with self.write() as connection:
            config = Config(attributes={"connection": connection})
            config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
            command.upgrade(config, "head")
