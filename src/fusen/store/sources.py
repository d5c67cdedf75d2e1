"""Registered sources, their terms and their failures."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, func, select

from fusen.core import LabelKind, NotFoundError
from fusen.core.batches import batches
from fusen.store import state, votes
from fusen.store.bulk import insert_rows
from fusen.store.schema import documents, failures, sources, terms, voters

KEY = sources.c["key"]
TERM_KINDS = ("dictionary", "phrases")
TermRow = tuple[str, str, str | None]
"""A term, its label, and the id of the only document that it came from."""


@dataclass(frozen=True, slots=True)
class Registered:
    """It has seen the documents up to the key `applied_document`, as they stood at the vote `applied_vote`.

    `edition` changes whenever it has to start again.
    """

    key: int
    name: str
    kind: str
    what: str
    options: Mapping[str, Any]
    edition: int = 0
    applied_document: int = 0
    applied_vote: int = 0
    error: str | None = None

    @property
    def votes_on(self) -> Sequence[str]:
        kinds: Sequence[str] = self.options.get("votes_on", ["span"])
        return kinds


def all_sources(connection: Connection) -> list[Registered]:
    rows = connection.execute(select(KEY, voters.c.name, *list(sources.c)[1:]).join(voters).order_by(KEY))
    return [Registered(*row) for row in rows]


def named(connection: Connection, name: str) -> Registered:
    for source in all_sources(connection):
        if source.name == name:
            return source
    raise NotFoundError(f"There is no source called {name!r}. `fusen source list` shows them.")


def put(connection: Connection, name: str, kind: str, what: str, options: Mapping[str, Any]) -> int:
    """Register a source, or change the one of that name. A source's key is its voter's."""
    key = votes.voter_key(connection, name, "rule")
    described = {"kind": kind, "what": what, "options": options}
    known = connection.execute(select(sources.c.kind, sources.c.what, sources.c.options).where(KEY == key)).first()
    if known is None:
        fresh = {"edition": 0, "applied_document": 0, "applied_vote": 0}
        connection.execute(sources.insert().values(key=key, **described, **fresh))
    if known is None or list(known) != list(described.values()):
        start_again(connection, key, **described)
    return key


def start_again(connection: Connection, key: int, **changes: Any) -> None:
    edition = state.note_change(connection, "sources")
    connection.execute(
        sources.update().where(KEY == key).values(**changes, edition=edition, applied_document=0, error=None)
    )


def update(connection: Connection, source: Registered, **changes: Any) -> bool:
    """Returns False, and changes nothing, if the source was edited or removed since it was read."""
    this = sources.update().where(KEY == source.key, sources.c.edition == source.edition)
    return bool(connection.execute(this.values(**changes)).rowcount)


def start_relations_again(connection: Connection) -> None:
    """For when the candidate pairs have changed."""
    for source in all_sources(connection):
        if "relation" in source.votes_on:
            start_again(connection, source.key)


def remove(connection: Connection, key: int) -> None:
    """Delete a source or any other weak voter, with its votes."""
    votes.keep_keys_rising(connection)
    connection.execute(voters.delete().where(voters.c["key"] == key))
    state.note_change(connection, "sources")
    state.note_change(connection, "votes")


def add_terms(connection: Connection, key: int, new: Iterable[TermRow], rejected: bool = False) -> None:
    for batch in batches(new, 20_000):
        insert_rows(connection, terms, [(key, *row, rejected) for row in batch], repeats_allowed=True)


def remove_terms(connection: Connection, key: int, term: str | None = None) -> None:
    """Delete one term, or all but the rejected ones."""
    which = ~terms.c.rejected if term is None else terms.c.term == term
    connection.execute(terms.delete().where(terms.c.source == key, which))


def read_terms(
    connection: Connection, key: int, rejected: bool = False, holding: str = "", limit: int | None = None
) -> Iterator[TermRow]:
    query = select(terms.c.term, terms.c.label, terms.c.only_in).where(
        terms.c.source == key, terms.c.rejected == rejected
    )
    query = query.where(terms.c.term.icontains(holding, autoescape=True)) if holding else query
    return iter(connection.execute(query.order_by(terms.c.term, terms.c.label).limit(limit)))


def term_labels(connection: Connection, key: int) -> dict[str, int]:
    query = select(terms.c.label, func.count()).where(terms.c.source == key, ~terms.c.rejected).group_by(terms.c.label)
    return dict(connection.execute(query).all())


def follow_label(connection: Connection, kind: LabelKind, old: str, new: str | None) -> None:
    """Make sources give a label's new name, or with None stop giving it. What they have voted already follows it."""
    if kind == "span":
        used = terms.c.label == old
        connection.execute(terms.update().where(used).values(label=new) if new else terms.delete().where(used))
    for source in all_sources(connection):
        if kind not in source.votes_on:
            continue
        label_map = {
            theirs: new or "-" if ours == old else ours for theirs, ours in source.options.get("map", {}).items()
        }
        if "*" not in label_map and source.kind not in (*TERM_KINDS, "llm"):
            label_map.setdefault(old, new or "-")
        if "rule" in source.options and label_map.get(source.options["rule"]["label"]) == "-":
            remove(connection, source.key)
        else:  # a new edition stops any run that still has the old names
            update(
                connection,
                source,
                options={**source.options, "map": label_map},
                edition=state.note_change(connection, "sources"),
            )


def set_failures(
    connection: Connection, key: int, tried: Sequence[int], failed: Sequence[tuple[int, str | None, int]]
) -> None:
    """Record each document's error and dropped count, in place of what was known of the `tried` ones."""
    connection.execute(failures.delete().where(failures.c.source == key, failures.c.document.in_(tried)))
    insert_rows(connection, failures, [(key, *row) for row in failed])


def failure_counts(connection: Connection, key: int) -> tuple[int, int]:
    """The documents that it failed on, and the findings that it dropped."""
    query = select(func.count(failures.c.message), func.sum(failures.c.dropped)).where(failures.c.source == key)
    failed, dropped = connection.execute(query).one()
    return failed, dropped or 0


def read_failures(connection: Connection, key: int, limit: int | None = None) -> list[tuple[int, str, str]]:
    """Each failure's document key, document id and message."""
    query = select(failures.c.document, documents.c.id, failures.c.message).join(documents)
    query = query.where(failures.c.source == key, failures.c.message.is_not(None)).order_by(failures.c.document)
    return [(document, id, message) for document, id, message in connection.execute(query.limit(limit))]
