"""Copying a whole project from one database to another, of either kind."""

from sqlalchemy import JSON, Connection, Text, cast, select

from fusen.core import InputError, Progress
from fusen.store import search_index
from fusen.store.bulk import insert_rows
from fusen.store.schema import documents, metadata

_ROWS_AT_ONCE = 500


def check_unused(connection: Connection) -> None:
    if any(connection.execute(select(table).limit(1)).first() for table in metadata.sorted_tables):
        raise InputError("The database already holds a project. Give an empty one.")


def copy_rows(source: Connection, target: Connection, progress: Progress) -> None:
    check_unused(target)
    for table in metadata.sorted_tables:
        columns = [cast(each, Text) if isinstance(each.type, JSON) else each for each in table.c]
        query = select(*columns).order_by(*table.primary_key).execution_options(yield_per=_ROWS_AT_ONCE)
        for rows in source.execute(query).partitions():
            insert_rows(target, table, list(map(tuple, rows)))
            if table is documents:
                search_index.add(target, ((row.key, search_index.searchable(row.text)) for row in rows))
                progress(len(rows))
