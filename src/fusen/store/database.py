"""Connections, transactions and migrations."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path

from pydantic_core import from_json
from sqlalchemy import Connection, Text, column, inspect, select, table
from sqlalchemy.exc import DBAPIError

from fusen.core import FusenError, InputError
from fusen.store import postgres, sqlite
from fusen.store.bulk import json_text
from fusen.store.postgres import Server
from fusen.store.prepared import Prepared, driver

MIGRATIONS = Path(__file__).parent / "migrations"
_WAIT_SECONDS = 120
_REVISION = Prepared(select(column("version_num", Text)).select_from(table("alembic_version")))
_NEWER = "This project was written by a newer Fusen. Upgrade Fusen to open it."

Location = Path | Server


class StoreError(FusenError):
    """The database cannot be read or written."""


class Database:
    """Opening one brings its tables up to date; only a `new` one may lack them.

    `before_write` runs once a writer's turn has come, and may refuse it.
    """

    def __init__(self, location: Location, new: bool = False, before_write: Callable[[], None] = lambda: None) -> None:
        options = {
            "pool_size": 12,
            "max_overflow": -1,
            "pool_use_lifo": True,
            "hide_parameters": True,  # they hold documents' text
            "json_serializer": json_text,
            "json_deserializer": from_json,
        }
        if isinstance(location, Server):
            self._engine = postgres.connect(location, _WAIT_SECONDS, **options)
            self._read, self._write = postgres.READ, postgres.write
        else:
            self._engine = sqlite.connect(location, _WAIT_SECONDS, **options)
            self._read, self._write = sqlite.READ, sqlite.write
        self._failures: tuple[type[Exception], ...] = DBAPIError, self._engine.dialect.loaded_dbapi.Error
        # SQLite makes a second writer poll with growing pauses; threads of one process can simply queue.
        self._writer = threading.Lock()
        self._before_write = before_write
        try:
            self._revision = self._migrate(new)
        except BaseException:
            self.close()
            raise

    def _begin(self, opening: Sequence[str], retry: bool = True) -> Connection:
        connection = self._engine.connect()
        try:
            for statement in opening:
                driver(connection).execute(statement)
        except self._failures:
            broken = getattr(driver(connection), "broken", False)
            connection.invalidate()
            connection.close()
            if not (broken and retry):
                raise
            self._engine.dispose()  # the server has restarted, which ended every waiting connection
            return self._begin(opening, retry=False)
        return connection

    @contextmanager
    def _transaction(self, opening: Sequence[str]) -> Iterator[Connection]:
        try:
            with self._begin(opening) as connection, connection.begin():
                yield connection
        except self._failures as error:
            # PostgreSQL's further lines may quote a row.
            cause = str(getattr(error, "orig", error)).partition("\n")[0].rstrip(".")
            raise StoreError(f"The project's database failed: {cause}. What was saved before is safe.") from None

    def read(self) -> AbstractContextManager[Connection]:
        """A snapshot, which blocks nobody."""
        return self._transaction(self._read)

    @contextmanager
    def write(self, durable: bool = True) -> Iterator[Connection]:
        """The only writer, until the block commits or rolls back.

        A commit that need not be `durable`, such as a lease, does not wait for the disk; a power cut may undo it.
        """
        with self._writer, self._transaction(self._write(durable)) as connection:
            self._before_write()
            if _REVISION.scalar(connection) != self._revision:
                raise StoreError(_NEWER)
            yield connection

    def close(self) -> None:
        self._engine.dispose()

    def _migrate(self, new: bool) -> str:
        # Revisions are named like their files, so an up-to-date project opens without loading Alembic.
        known = sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
        with self.read() as connection:
            revision = _REVISION.scalar(connection) if inspect(connection).has_table("alembic_version") else None
            if not revision and inspect(connection).get_table_names():
                raise InputError("The database holds tables that are not Fusen's. Give an empty one.")
        if not revision and not new:
            raise StoreError("The project's database is empty. Restore the project from a backup.")
        if revision and revision not in known:
            raise StoreError(_NEWER)
        if revision != known[-1]:
            from alembic import command
            from alembic.config import Config

            with self._transaction(self._write(True)) as connection:
                config = Config(attributes={"connection": connection})
                config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
                command.upgrade(config, "head")
        return known[-1]
