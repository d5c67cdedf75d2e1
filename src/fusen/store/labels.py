"""The project's labels."""

from collections import Counter
from collections.abc import Iterable

from sqlalchemy import Connection, func, select

from fusen.core import Annotation, InputError, Label, LabelKind, NotFoundError, limits
from fusen.store import policy, schema, state
from fusen.store.bulk import last_key
from fusen.store.prepared import Prepared
from fusen.store.schema import GIVEN, ITEMS, labels, voters, votes
from fusen.text import fold

HUMAN = schema.HUMAN
_KEYS = Prepared(select(*labels.c["kind", "name", "key"]))


def all_labels(connection: Connection) -> list[Label]:
    return [
        Label(row.name, row.kind, row.description, row.shortcut, row.color, row.head, row.tail, row.symmetric)
        for row in connection.execute(select(labels).order_by(labels.c["key"]))
    ]


def keys(connection: Connection) -> dict[tuple[LabelKind, str], int]:
    return {(kind, name): key for kind, name, key in _KEYS(connection)}


def _columns(label: Label) -> dict[str, object]:
    shared = ("kind", "name", "description", "color", "head", "tail", "symmetric")
    return {column: getattr(label, column) for column in shared} | {"shortcut": label.key}


def _key(connection: Connection, kind: LabelKind, name: str) -> int:
    if (key := keys(connection).get((kind, name))) is None:
        raise NotFoundError(f"There is no {kind} label called {name!r}.")
    return key


def _check_free(connection: Connection, label: Label, replaces: str | None = None) -> None:
    for kind, name in keys(connection):
        if kind == label.kind and name != replaces and fold(name) == fold(label.name):
            raise InputError(f"There already is a {kind} label called {name!r}.")


class Spellings:
    """Another case or width of a label, or its former name, means that label. New ones are added."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.known = set(keys(connection))
        self._renamed: dict[str, str] = state.get(connection, "renamed", {})
        self.added: list[Label] = []

    def existing(self, kind: LabelKind, given: str) -> str | None:
        names = {fold(name): name for own_kind, name in self.known if own_kind == kind}
        return names.get(fold(given)) or names.get(fold(self._renamed.get(f"{kind} {fold(given)}", "")))

    def name(self, kind: LabelKind, given: str) -> str:
        if not given or (kind, given) in self.known:
            return given
        if name := self.existing(kind, given):
            return name
        add(self._connection, Label(given, kind))
        self.known.add((kind, given))
        self.added.append(Label(given, kind))
        return given

    def __call__(self, annotation: Annotation) -> Annotation:
        return annotation if self.known.issuperset(annotation.labels()) else annotation.relabelled(self.name)


def add(connection: Connection, label: Label) -> None:
    _check_free(connection, label)
    count = sum(kind == label.kind for kind, _ in keys(connection))
    if count >= limits.LABELS_PER_KIND:
        raise InputError(f"a project can have {limits.LABELS_PER_KIND} {label.kind} labels, and this is one more.")
    connection.execute(labels.insert().values(key=last_key(connection, labels) + 1, uses=0, **_columns(label)))
    state.note_change(connection, "labels")
    if not count:
        policy.recount(connection)


def update(connection: Connection, name: str, label: Label) -> None:
    key = _key(connection, label.kind, name)
    if label.name != name:
        _check_free(connection, label, name)
        renamed = {old: label.name if now == name else now for old, now in state.get(connection, "renamed", {}).items()}
        state.put(connection, "renamed", renamed | {f"{label.kind} {fold(name)}": label.name})
        for end in (labels.c.head, labels.c.tail) if label.kind == "span" else ():
            connection.execute(labels.update().where(end == name).values({end: label.name}))
    connection.execute(labels.update().where(labels.c["key"] == key).values(_columns(label)))
    state.note_change(connection, "labels")


def remove(connection: Connection, kind: LabelKind, name: str) -> None:
    """Delete a label and, by cascade, its every use."""
    connection.execute(labels.delete().where(labels.c["key"] == _key(connection, kind, name)))
    for end in (labels.c.head, labels.c.tail) if kind == "span" else ():
        connection.execute(labels.update().where(end == name).values({end: None}))
    state.note_change(connection, "labels")
    policy.recount(connection)


def uses(connection: Connection, voter_kinds: tuple[str, ...]) -> Counter[tuple[str, str]]:
    """How often the current votes of some kinds of voter use each label."""
    counted: Counter[tuple[str, str]] = Counter()
    for kind, items in ITEMS.items():
        query = (
            select(labels.c.name, func.count())
            .select_from(items.join(labels).join(votes).join(voters))
            .where(votes.c.current, items.c.role == GIVEN, voters.c.kind.in_(voter_kinds))
            .group_by(labels.c.name)
        )
        counted.update({(kind, name): count for name, count in connection.execute(query)})
    return counted


def add_missing(connection: Connection, kind: LabelKind, names: Iterable[str]) -> None:
    spellings = Spellings(connection)
    for name in names:
        spellings.name(kind, name)
