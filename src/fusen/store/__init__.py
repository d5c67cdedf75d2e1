"""All SQL. Functions take a connection, so that the caller decides what one transaction covers."""

from fusen.store.database import Database, Location, StoreError
from fusen.store.postgres import Server

__all__ = ["Database", "Location", "Server", "StoreError"]
