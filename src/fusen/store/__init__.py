"""All SQL. Functions take a connection, so that the caller decides what one transaction covers."""

from fusen.store.database import Database, StoreError

__all__ = ["Database", "StoreError"]
