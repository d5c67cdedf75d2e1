"""What is particular to PostgreSQL."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError

from fusen.core import InputError
from fusen.core.extras import require_extra

READ = ("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY",)
_ESCAPE = re.compile("\x01([\x01\x02])")


def write(durable: bool) -> tuple[str, ...]:
    """Writers take turns, as in SQLite: numbering rows and handing out leases rely on it."""
    lock = "SELECT pg_advisory_xact_lock(hashtext('fusen ' || current_schema()))"
    waiting = "" if durable else "SET LOCAL synchronous_commit = off; "
    return (f"BEGIN ISOLATION LEVEL READ COMMITTED; {waiting}{lock}",)


@dataclass(frozen=True, slots=True)
class Server:
    """A database's URL, which holds no password, and the file that does, in the form of libpq's .pgpass."""

    url: str
    password_file: Path

    @classmethod
    def parse(cls, url: str, password_file: Path) -> tuple["Server", str | None]:
        """The server that a user's URL names, and the password in it."""
        try:
            parts = make_url(url.strip())
        except (ArgumentError, ValueError):
            parts = None
        # An @ in the password would be read as the start of the host, and so be saved and shown.
        if not parts or parts.get_backend_name() not in ("postgres", "postgresql") or "@" in (parts.host or ""):
            raise InputError("Write the database as postgresql://USER:PASSWORD@HOST/NAME, with %40 for an @ inside.")
        query = dict(parts.query)
        password = query.pop("password", parts.password)
        bare = URL.create("postgresql", parts.username, None, parts.host, parts.port, parts.database, query)
        return cls(bare.render_as_string(), password_file), str(password) if password else None

    def keep_password(self, password: str) -> None:
        self.password_file.touch(mode=0o600)
        self.password_file.write_text("*:*:*:*:" + re.sub(r"([\\:])", r"\\\1", password) + "\n", encoding="utf-8")


def _hold_any_text(connection: Any) -> None:
    """PostgreSQL's text cannot hold NUL, which documents may. It is stored as U+0001 U+0002, and U+0001 twice."""
    from psycopg.adapt import Dumper, Loader

    class Escaping(Dumper):
        def dump(self, text: str) -> bytes:
            return text.replace("\x01", "\x01\x01").replace("\x00", "\x01\x02").encode()

    class Unescaping(Loader):
        def load(self, data: Any) -> str:
            text = str(data, "utf-8")
            return _ESCAPE.sub(lambda found: "\x01" if found[1] == "\x01" else "\x00", text) if "\x01" in text else text

    connection.adapters.register_dumper(str, Escaping)
    connection.adapters.register_loader("text", Unescaping)


def connect(server: Server, wait_seconds: int, **options: Any) -> Engine:
    def configure(connection: Any, _: object) -> None:
        # Every query is written for an index, and a plan made while a table was empty must not outlast its import.
        connection.execute(f"SET enable_seqscan = off; SET jit = off; SET lock_timeout = '{wait_seconds}s'")
        _hold_any_text(connection)

    url = make_url(server.url).set(drivername="postgresql+psycopg")
    arguments: dict[str, object] = {"connect_timeout": 10, "client_encoding": "utf8", "application_name": "fusen"}
    arguments |= {"passfile": str(server.password_file)} if server.password_file.exists() else {}
    arguments = {name: value for name, value in arguments.items() if name not in url.query} | {"autocommit": True}
    require_extra("postgres", "PostgreSQL")
    engine = create_engine(url, connect_args=arguments, paramstyle="format", use_native_hstore=False, **options)
    event.listen(engine, "connect", configure)
    return engine
