"""Between a `Vote` and its rows in the tables of votes, spans, relations and classes."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, select

from fusen.core import Annotation, LabelKind, Relation, Span, Vote
from fusen.store import labels
from fusen.store.bulk import dumped
from fusen.store.prepared import Prepared
from fusen.store.schema import AGAINST, GIVEN, ITEMS, JUDGED, SUGGESTED, voters, votes


class ItemRows:
    """The rows of spans, relations and classes that some votes need."""

    def __init__(self, label_keys: dict[tuple[LabelKind, str], int]) -> None:
        self._labels = label_keys
        self.spans: list[tuple[Any, ...]] = []
        self.relations: list[tuple[Any, ...]] = []
        self.classes: list[tuple[Any, ...]] = []

    def add(self, vote: int, role: int, annotation: Annotation) -> None:
        for position, span in enumerate(annotation.spans or ()):
            label = self._labels["span", span.label] if span.label else None
            details = (span.score, dumped(span.sources), dumped(span.meta))
            self.spans.append((vote, role, position, span.start, span.end, label, *details))
        for position, link in enumerate(annotation.relations or ()):
            label = self._labels["relation", link.label]
            self.relations.append((vote, role, position, link.head, link.tail, label, link.score, dumped(link.meta)))
        for position, name in enumerate(annotation.classes or ()):
            self.classes.append((vote, role, position, self._labels["class", name]))


class VoteQuery:
    """Building a statement costs more than running it on a few rows, so make one of these once and keep it."""

    def __init__(self, *conditions: ColumnElement[bool]) -> None:
        fields = votes.c["time", "seconds", "skipped", "origin", "meta", "revision", "current"]
        columns = select(*votes.c["key", "document", "judged", "assisted"], voters.c.name, voters.c.kind, *fields)
        self._votes = Prepared(columns.select_from(votes.join(voters)).where(*conditions).order_by(votes.c["key"]))
        self._items = {
            kind: Prepared(
                select(table).select_from(votes.join(voters).join(table)).where(*conditions).order_by(table.c.position)
            )
            for kind, table in ITEMS.items()
        }

    def __call__(self, connection: Connection, **parameters: object) -> Iterator[tuple[int, Vote]]:
        """The votes that meet the conditions, oldest first, each with its document's key."""
        if not (rows := self._votes(connection, **parameters)):
            return iter(())
        keys = labels.keys(connection)
        used = {"span", *(kind for kind, _ in keys)}
        items = {kind: query(connection, **parameters) if kind in used else () for kind, query in self._items.items()}
        return _assembled(rows, items, {key: name for (_, name), key in keys.items()})


def _assembled(
    rows: Sequence[Any], items: Mapping[str, Sequence[Any]], names: Mapping[int, str]
) -> Iterator[tuple[int, Vote]]:
    # Deleting a label leaves gaps among a vote's span positions, and relations with an end missing.
    placed: defaultdict[tuple[int, int], dict[int, Span]] = defaultdict(dict)
    for vote, role, position, start, end, label, score, sources, meta in items["span"]:
        placed[vote, role][position] = Span(start, end, names.get(label, ""), score, tuple(sources or ()), meta)
    linked: defaultdict[tuple[int, int], list[Relation]] = defaultdict(list)
    indices: dict[tuple[int, int], dict[int, int]] = {}
    for vote, role, _, head, tail, label, score, meta in items["relation"]:
        if (vote, role) not in indices:
            indices[vote, role] = {position: index for index, position in enumerate(placed[vote, role])}
        if head in (index := indices[vote, role]) and tail in index:
            linked[vote, role].append(Relation(index[head], index[tail], names[label], score, meta))
    named: defaultdict[tuple[int, int], list[str]] = defaultdict(list)
    for vote, role, _, label in items["class"]:
        named[vote, role].append(names[label])

    def annotation(at: tuple[int, int], judged: int = 0, against: Annotation | None = None) -> Annotation:
        return Annotation(
            tuple(placed[at].values()) if at in placed else () if judged & JUDGED["span"] else None,
            tuple(linked[at]) if at in linked else () if judged & JUDGED["relation"] else None,
            tuple(named[at]) if at in named else () if judged & JUDGED["class"] else None,
            against,
        )

    for key, document, judged, assisted, name, kind, time, *rest in rows:
        against = annotation((key, AGAINST)) if (key, AGAINST) in placed or (key, AGAINST) in named else None
        suggested = annotation((key, SUGGESTED)) if assisted else None
        yield document, Vote(name, annotation((key, GIVEN), judged, against), kind, time, suggested, *rest)
