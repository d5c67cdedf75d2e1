"""Finding documents by their metadata."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from pydantic_core import from_json, to_json
from sqlalchemy import ColumnElement, Connection, and_, case, cast, exists, false, func, or_, select, true
from sqlalchemy.dialects.postgresql import JSONB

from fusen.store.documents import KEY, count
from fusen.store.schema import documents

Value = str | int | float | bool
Wanted = Mapping[str, Value | Sequence[Value]]
"""For each key a value, or several of which one will do."""

_SAMPLE = 2000
_KEYS, _VALUES, _VALUE_CHARACTERS = 100, 50, 100


def _written(value: Value) -> str:
    return value if isinstance(value, str) else to_json(value).decode()


def _spellings(value: Value) -> list[Value]:
    """A table's cell `2020` is text and a JSON file's is a number; whoever filters means both."""
    written = _written(value)
    with suppress(ValueError):
        parsed = from_json(written, allow_inf_nan=False)
        if isinstance(parsed, int | float) and abs(parsed) < 2**63:
            return [written, parsed]
    return [written]


def _in_postgresql(key: str, values: list[Value]) -> ColumnElement[bool]:
    meta = cast(documents.c.meta, JSONB)
    return or_(false(), *(meta.contains({key: held}) for value in values for held in (value, [value])))


def _in_sqlite(key: str, values: list[Value]) -> ColumnElement[bool]:
    # json_each, as a path cannot name every key. It gives true and false as 1 and 0, so those go by their type.
    field = func.json_each(documents.c.meta).table_valued("key", "type", "atom", "value")
    item = func.json_each(field.c.value).table_valued("type", "atom")
    field_matches, item_matches = (
        case((each.c.type.in_(["true", "false"]), each.c.type), else_=each.c.atom).op("=", is_comparison=True)
        for each in (field, item)
    )
    plain = [value for value in values if not isinstance(value, bool)]
    in_list = exists().select_from(item).where(or_(false(), *map(item_matches, plain))).correlate(field)
    holds = case((field.c.type == "array", in_list), else_=or_(false(), *map(field_matches, plain)))
    return exists().select_from(field).where(field.c["key"] == key, holds)


def matching(connection: Connection, wanted: Wanted) -> ColumnElement[bool]:
    """Whether a document has, under every key, a wanted value or a list that holds one."""
    holds = _in_sqlite if connection.dialect.name == "sqlite" else _in_postgresql
    conditions = []
    for key, given in wanted.items():
        values = [given] if isinstance(given, str | int | float) else given
        conditions.append(holds(key, [spelling for value in values for spelling in _spellings(value)]))
    return and_(true(), *conditions)


def common_values(connection: Connection) -> dict[str, list[str]]:
    """The keys in use and each one's commonest values, from a sample and from the latest documents."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    last = count(connection)
    earlier = range(1, max(1, last - _SAMPLE + 1))
    for chosen in (KEY.in_(Random(0).sample(earlier, min(_SAMPLE, len(earlier)))), KEY > last - _SAMPLE):
        meta: dict[str, Any] | None
        for meta in connection.scalars(select(documents.c.meta).where(chosen)):
            for key, held in (meta or {}).items():
                for value in held if isinstance(held, list) else [held]:
                    if isinstance(value, str | int | float) and len(written := _written(value)) <= _VALUE_CHARACTERS:
                        counts[key][written] += 1
    keys = sorted(counts, key=lambda key: -counts[key].total())[:_KEYS]
    return {key: [value for value, _ in counts[key].most_common(_VALUES)] for key in sorted(keys)}
