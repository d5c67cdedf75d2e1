"""What exported votes must say of their sources, for a new project to reach the same consensus.

A source's votes alone do not show which documents it read and was silent on, what it votes on, or its priority.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Connection
from typing_extensions import TypedDict

from fusen.core import LabelKind, Record
from fusen.formats.records import shaped
from fusen.store import documents, sources, state
from fusen.store.sources import Registered

KEY = "fusen_sources"
"""In the metadata of a file's first record, and in a project's state."""


class _Carried(TypedDict):
    priority: int | float
    votes_on: list[LabelKind]
    documents: int


_TABLE = TypeAdapter(dict[str, _Carried])


def voting_sources(connection: Connection) -> dict[str, Registered]:
    """The project's sources, and those of the project that its votes came from."""
    carried = {
        name: Registered(0, name, "imported", "", each, applied_document=each["documents"])
        for name, each in state.get(connection, KEY, {}).items()
    }
    return carried | {source.name: source for source in sources.all_sources(connection)}


def _with_meta(record: Record, meta: dict[str, Any]) -> Record:
    return replace(record, document=replace(record.document, meta=meta))


def with_sources(connection: Connection, records: Iterable[Record]) -> Iterator[Record]:
    table = {
        name: {
            "priority": each.options.get("priority", 1),
            "votes_on": each.votes_on,
            "documents": each.applied_document,
        }
        for name, each in voting_sources(connection).items()
    }
    return (
        _with_meta(record, {**record.document.meta, KEY: table}) if table and not at else record
        for at, record in enumerate(records)
    )


def without_sources(connection: Connection, records: Iterable[Record], keep: bool) -> Iterator[Record]:
    """The sources are kept only by an empty project, where the documents get the numbers that they had."""
    records = iter(records)
    if first := next(records, None):
        if KEY in first.document.meta:
            meta = dict(first.document.meta)
            table = shaped(_TABLE, meta.pop(KEY), first.place)
            if keep and not documents.count(connection):
                state.put(connection, KEY, table)
            first = _with_meta(first, meta)
        yield first
        yield from records
