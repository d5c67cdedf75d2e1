"""Where a project's database is."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy import Connection

from fusen.core import InputError
from fusen.project.settings import FILE
from fusen.store import Database, Location, Server, StoreError
from fusen.store.copying import check_unused

DATABASE = "fusen.db"
PASSWORD_FILE = ".pgpass"


def location_of(root: Path, url: str | None) -> Location:
    """The database that a project's settings name."""
    if url is None:
        if not (root / DATABASE).is_file():
            raise StoreError(f"{root / DATABASE} is missing. Restore it from a backup.")
        return root / DATABASE
    server, password = Server.parse(url, root / PASSWORD_FILE)
    if password:
        raise InputError(f"{root / FILE} must not hold the database's password. Set PGPASSWORD, or use ~/.pgpass.")
    return server


@contextmanager
def new_database(root: Path, url: str | None) -> Iterator[tuple[Connection, str | None]]:
    """A transaction in an unused database, and the URL for the settings. Its password goes to a file of its own."""
    location: Location = root / DATABASE
    password = None
    if url is not None:
        location, password = Server.parse(url, root / PASSWORD_FILE)
        url = location.url
        if password:
            location.keep_password(password)
    try:
        with closing(Database(location, new=True)) as database, database.write() as connection:
            check_unused(connection)
            yield connection, url
    except BaseException:
        if password:
            (root / PASSWORD_FILE).unlink()
        raise
