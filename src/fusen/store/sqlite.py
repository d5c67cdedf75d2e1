"""What is particular to SQLite."""

from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event

READ = ("BEGIN",)


def write(durable: bool) -> tuple[str, ...]:
    return f"PRAGMA synchronous={'FULL' if durable else 'NORMAL'}", "BEGIN IMMEDIATE"


def _configure(connection: Any, _: object) -> None:
    # The driver's own BEGIN skips reads and schema changes, so transactions are begun by the statements above.
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "foreign_keys=ON", "journal_size_limit=67108864"):
        connection.execute(f"PRAGMA {pragma}")


def connect(path: Path, wait_seconds: int, **options: Any) -> Engine:
    url = URL.create("sqlite", database=str(path))
    engine = create_engine(url, connect_args={"timeout": wait_seconds, "cached_statements": 500}, **options)
    event.listen(engine, "connect", _configure)
    return engine
