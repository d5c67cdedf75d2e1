"""Records from rows with named values: of JSON, a table, Parquet or a DataFrame."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import chain
from typing import Any

from pydantic_core import from_json

from fusen.core import InputError, Record
from fusen.formats import tokenised
from fusen.formats.columns import named_column, text_column
from fusen.formats.json_values import Placed
from fusen.formats.losses import Losses
from fusen.formats.options import ReadOptions
from fusen.formats.records import RecordBuilder

_JSON_KEYS = ("spans", "relations", "against")
_LABEL_KEYS = (*_JSON_KEYS, "label")


def as_object(value: object, place: str) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        raise InputError(f'{place}: a record must be an object, like {{"text": "..."}}.')
    return dict(value)


def without_labels(data: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in data.items() if key not in _LABEL_KEYS}


def _rename(data: dict[str, Any], old: str | None, new: str) -> None:
    """A column that had the new name already becomes metadata."""
    if old not in (None, new):
        if new in data:
            data[f"{new} column"] = data.pop(new)
        if old in data:
            data[new] = data.pop(old)


def _decode(data: dict[str, Any], place: str) -> None:
    """Cells hold lists and objects as JSON."""
    for key in _JSON_KEYS:
        if isinstance(data.get(key), str):
            try:
                data[key] = from_json(data[key])
            except ValueError:
                raise InputError(f"{place}: the {key} column must hold JSON, as `fusen export` writes it.") from None
    for key, opening in (("label", "["), ("meta", "{")):
        if isinstance(cell := data.get(key), str) and cell.startswith(opening):
            with suppress(ValueError):
                data[key] = from_json(cell)
    if not isinstance(data.get("meta"), Mapping | None):
        data["meta"] = {"meta": data["meta"]}


def records_from_objects(
    objects: Iterable[Placed], name: str, options: ReadOptions, losses: Losses | None = None
) -> Iterator[Record]:
    """The first object tells which keys hold the text, or its tokens and tags. None is a missing value."""
    objects, build = iter(objects), RecordBuilder()
    if (head := next(objects, None)) is None:
        return
    first = as_object(*head)
    tokens = tokenised.Reader(first, options, Losses() if losses is None else losses)
    text = "text" if tokens.present and not options.text_column else text_column(first, options, name)
    label = options.label_column and not tokens.present and named_column(first, options.label_column, name)
    for value, place in chain([head], objects):
        data = {key: cell for key, cell in as_object(value, place).items() if cell is not None}
        _rename(data, text, "text")
        _rename(data, label or None, "label")
        if tokens.present:
            tokens.read_into(data, place)
        data = without_labels(data) if options.text_only else data
        _decode(data, place)
        yield build(data, place)
