"""An index of the character triples in each document.

SQLite's is an FTS5 table that `add` fills. PostgreSQL's is a pg_trgm index, which ILIKE uses by itself.
"""

import re
from collections.abc import Iterable, Sequence

from sqlalchemy import ColumnElement, Connection, column, table

from fusen.store.prepared import driver
from fusen.text import fold

TABLE = table("search_index", column("rowid"), column("search_index"))
_BESIDE_WIDE = re.compile(r"(?<=[^\0-\x7f])|(?=[^\0-\x7f])")
_MOST_TRIPLES = 24


def searchable(text: str) -> str:
    """SQLite's LIKE reads no further than a NUL."""
    return fold(text).replace("\0", " ")


def _spaced(folded: str) -> str:
    """Spaces around each character beyond ASCII give a triple even to a word of one or two: 東京 is " 東 京 "."""
    return folded if folded.isascii() else _BESIDE_WIDE.sub(" ", folded)


def add(connection: Connection, folded_texts: Iterable[tuple[int, str]]) -> None:
    if connection.dialect.name == "sqlite":
        rows = ((key, _spaced(text)) for key, text in folded_texts)
        driver(connection).executemany("INSERT INTO search_index (rowid, words) VALUES (?, ?)", rows)


def may_hold(connection: Connection, folded_words: Sequence[str]) -> ColumnElement[bool] | None:
    """A condition on `TABLE` that all documents with these words meet, and few others; if the index can tell."""
    triples = dict.fromkeys(word[at : at + 3] for word in map(_spaced, folded_words) for at in range(len(word) - 2))
    if connection.dialect.name != "sqlite" or not triples:
        return None
    quoted = ('"' + triple.replace('"', '""') + '"' for triple in list(triples)[:_MOST_TRIPLES])
    return TABLE.c.search_index.op("MATCH", is_comparison=True)(" ".join(quoted))
